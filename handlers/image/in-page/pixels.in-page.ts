// Sent to the page as source, so each function may use only its arguments and the page's globals.

interface Bitmap {
  src: string;
  naturalWidth: number;
  naturalHeight: number;
  decode(): Promise<void>;
}

interface Pixels {
  data: Uint8ClampedArray;
}

interface Canvas {
  width: number;
  height: number;
  toDataURL(type: "image/png"): string;
  getContext(kind: "2d"): {
    drawImage(picture: Bitmap, x: number, y: number, width: number, height: number): void;
    getImageData(x: number, y: number, width: number, height: number): Pixels;
    putImageData(pixels: Pixels, x: number, y: number): void;
  };
}

declare const Image: new () => Bitmap;
declare const document: { createElement(name: "canvas"): Canvas };

/** Null if the address is not a picture's. */
export async function sizeOf(_document: unknown, address: string): Promise<{ width: number; height: number } | null> {
  const picture = Object.assign(new Image(), { src: address });
  return picture.decode().then(
    () => ({ width: picture.naturalWidth, height: picture.naturalHeight }),
    () => null,
  );
}

/** Floods inwards from the border, four ways. `tolerance` is how far a channel may be from the background's. */
export async function cutOut(
  _document: unknown,
  address: string,
  tolerance: number,
): Promise<{ base64: string; clearedPixels: number }> {
  // Where neighbours differ by no more than this, the picture is a gradient and not an edge.
  const GENTLE_STEP = 2;
  const picture = Object.assign(new Image(), { src: address });
  await picture.decode();
  const { naturalWidth: width, naturalHeight: height } = picture;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d");
  context.drawImage(picture, 0, 0, width, height);
  const pixels = context.getImageData(0, 0, width, height);
  const { data } = pixels;

  const distance = (one: number, other: number): number => {
    let most = 0;
    for (let channel = 0; channel < 4; channel++)
      most = Math.max(most, Math.abs(data[one * 4 + channel]! - data[other * 4 + channel]!));
    return most;
  };
  // At an edge of the picture, a pixel stands in for its own missing neighbour.
  const neighboursOf = (pixel: number): number[] => [
    pixel % width > 0 ? pixel - 1 : pixel,
    pixel % width < width - 1 ? pixel + 1 : pixel,
    pixel >= width ? pixel - width : pixel,
    pixel < width * (height - 1) ? pixel + width : pixel,
  ];

  const border: number[] = [];
  for (let x = 0; x < width; x++) border.push(x, (height - 1) * width + x);
  for (let y = 0; y < height; y++) border.push(y * width, y * width + width - 1);
  const shades = new Map<string, number[]>();
  for (const pixel of border) {
    const shade = String(data.subarray(pixel * 4, pixel * 4 + 4).map((channel) => channel >> 4));
    if (!shades.get(shade)?.push(pixel)) shades.set(shade, [pixel]);
  }
  const commonest = [...shades.values()].reduce((best, each) => (each.length > best.length ? each : best));
  const brightness = (pixel: number): number => data[pixel * 4]! + data[pixel * 4 + 1]! + data[pixel * 4 + 2]!;
  const typical = commonest.toSorted((one, other) => brightness(one) - brightness(other))[commonest.length >> 1]!;

  // For each pixel of the background, the pixel whose colour the background has there. For any other, -1.
  const samples = new Int32Array(width * height).fill(-1);
  const queue = new Int32Array(width * height);
  let clearedPixels = 0;
  const reach = (pixel: number, sample: number): void => {
    if (samples[pixel] !== -1 || distance(pixel, sample) > tolerance) return;
    samples[pixel] = sample;
    queue[clearedPixels++] = pixel;
  };
  for (const pixel of border) reach(pixel, typical);
  for (let next = 0; next < clearedPixels; next++) {
    const pixel = queue[next]!;
    const neighbours = neighboursOf(pixel);
    // Following the colour everywhere would walk through a soft outline into the subject.
    const isGradient = neighbours.every((neighbour) => distance(pixel, neighbour) <= GENTLE_STEP);
    for (const neighbour of neighbours) reach(neighbour, isGradient ? pixel : samples[pixel]!);
  }

  for (const pixel of queue.subarray(0, clearedPixels)) data[pixel * 4 + 3] = 0;
  context.putImageData(pixels, 0, 0);
  return { base64: canvas.toDataURL("image/png").split(",")[1]!, clearedPixels };
}
