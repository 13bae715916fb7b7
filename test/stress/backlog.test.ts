import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Backlog } from "../../runtime/protocol/backlog.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function backlogOf(budget, graceMs) {
  const [backlog, evicted] = [new Backlog(budget, graceMs), []];
  const hold = (name, bytes) => {
    const evict = () => evicted.push(name);
    backlog.hold(evict, bytes);
    return () => backlog.release(evict);
  };
  return { hold, evicted };
}

test("the client that has held the most for the longest goes first", () => {
  const { hold, evicted } = backlogOf(100, 0);
  hold("old and small", 1);
  vi.advanceTimersByTime(10);
  hold("stalled", 40);
  vi.advanceTimersByTime(10);
  hold("new and large", 60);
  expect(evicted).toEqual(["stalled"]);
});

test("a burst that is read within the grace costs nobody, and one client alone is left in peace", () => {
  const { hold, evicted } = backlogOf(100, 2000);
  const releases = [hold("a", 90), hold("b", 90), hold("slow", 200)];
  vi.advanceTimersByTime(1900);
  for (const release of releases.slice(0, 2)) release();
  vi.advanceTimersByTime(60_000);
  expect(evicted).toEqual([]);
});

test("far past the budget there is no grace", () => {
  const { hold, evicted } = backlogOf(100, 2000);
  hold("first", 300);
  vi.advanceTimersByTime(1);
  hold("second", 101);
  expect(evicted).toEqual(["first"]);
});
