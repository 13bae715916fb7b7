import type { Connection } from "./connection.js";
import { Tab } from "./tab.js";

export interface Viewport {
  width: number;
  height: number;
}

/** A new blank page of an exact size, on which a CSS pixel is a pixel. Its dialogs are dismissed. */
export async function openPage(connection: Connection, viewport: Viewport): Promise<Tab> {
  const { targetId } = await connection.browser.send<{ targetId: string }>("Target.createTarget", {
    url: "about:blank",
  });
  const tab = await Tab.attach(connection, targetId);
  await resize(tab, viewport);
  return tab;
}

export async function resize(tab: Tab, viewport: Viewport): Promise<void> {
  await tab.main.send("Emulation.setDeviceMetricsOverride", { ...viewport, deviceScaleFactor: 1, mobile: false });
}
