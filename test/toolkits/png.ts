// Reads and writes 8-bit PNGs, so that pictures are judged by other code than that which made them.
import zlib from "node:zlib";

/** `colourAt(x, y)` gives red, green, blue and perhaps alpha. */
export function encodePng(width, height, colourAt) {
  const rows = Array.from({ length: height }, (_, y) =>
    Buffer.from([0, ...Array.from({ length: width }, (_, x) => [...colourAt(x, y), 255].slice(0, 4)).flat()]),
  );
  const word = (number) => Buffer.from(number.toString(16).padStart(8, "0"), "hex");
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    // A gzip stream ends with the same checksum, and then a length.
    return Buffer.concat([word(data.length), body, zlib.gzipSync(body).subarray(-8, -4).reverse()]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([word(width), word(height), Buffer.from([8, 6, 0, 0, 0])])),
    chunk("IDAT", zlib.deflateSync(Buffer.concat(rows))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

export function decodePng(png) {
  const [width, height, channels] = [png.readUInt32BE(16), png.readUInt32BE(20), { 2: 3, 6: 4 }[png[25]]];
  const parts = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12)
    if (png.toString("latin1", at + 4, at + 8) === "IDAT")
      parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  const bytes = zlib.inflateSync(Buffer.concat(parts));
  const stride = width * channels + 1;
  for (let y = 0; y < height; y++) {
    for (let column = 1; column < stride; column++) {
      const at = y * stride + column;
      const left = column > channels ? bytes[at - channels] : 0;
      const up = y > 0 ? bytes[at - stride] : 0;
      const corner = y > 0 && column > channels ? bytes[at - stride - channels] : 0;
      bytes[at] += predicted(bytes[y * stride], left, up, corner);
    }
  }
  const at = (x, y) => {
    const start = y * stride + 1 + x * channels;
    return [bytes[start], bytes[start + 1], bytes[start + 2], channels === 4 ? bytes[start + 3] : 255];
  };
  /** The box around the pixels that pass the test, and how many do. */
  const find = (isWanted) => {
    const box = { left: width, top: height, right: -1, bottom: -1, count: 0 };
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        if (!isWanted(at(x, y), x, y)) continue;
        [box.left, box.top] = [Math.min(box.left, x), Math.min(box.top, y)];
        [box.right, box.bottom] = [Math.max(box.right, x + 1), Math.max(box.bottom, y + 1)];
        box.count++;
      }
    }
    return box;
  };
  return { width, height, at, find };
}

function predicted(filter, left, up, corner) {
  if (filter < 3) return filter === 0 ? 0 : filter === 1 ? left : up;
  if (filter === 3) return (left + up) >> 1;
  const [fromLeft, fromUp, fromCorner] = [
    Math.abs(up - corner),
    Math.abs(left - corner),
    Math.abs(left + up - 2 * corner),
  ];
  return fromLeft <= fromUp && fromLeft <= fromCorner ? left : fromUp <= fromCorner ? up : corner;
}
