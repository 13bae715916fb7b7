// In place of proxy.ts outside Node, where proxies are the runtime's own affair.
export function fetchThroughProxy(address: string | URL, init?: RequestInit): Promise<Response> {
  return fetch(address, { ...init, redirect: "manual" });
}
