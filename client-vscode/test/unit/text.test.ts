import assert from "node:assert/strict";
import { test } from "node:test";

import { plainLabel, withoutLinks } from "../../src/text";

const visible = (text: string) => text.replaceAll("\u200b", "");

test("a label looks the same, on one line, and holds no icon", () => {
  const label = plainLabel("Run $(check) and\n  $(sync~spin) ");
  assert.equal(visible(label), "Run $(check) and $(sync~spin)");
  assert.ok(!label.includes("$("));
});

test("a message looks the same and holds no link", () => {
  const message = "not '[a](command:x) [b](file:///y)'";
  assert.equal(visible(withoutLinks(message)), message);
  assert.ok(!withoutLinks(message).includes("]("));
});
