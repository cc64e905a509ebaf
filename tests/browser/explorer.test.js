// Plays the explorer in a real browser. `.ci/web` runs this, and sets SOS and CHROMIUM.

/** @import { Browser, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const DESKTOP = { width: 1200, height: 800 };
const PHONE = { width: 375, height: 740 };

const server = spawn(process.env.SOS ?? "sos", ["serve", "--port", "0", "--memory", "256MiB"], {
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => server.kill());

/** @type {string[]} */
const [baseUrl = ""] = await once(createInterface(server.stdout), "line");

/** @type {Browser} */
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

after(async () => {
  server.kill();
  await browser.close();
});

/**
 * A test of one page, which also fails on a script error or a request to another host.
 * @param {string} name
 * @param {string} query
 * @param {(page: Page) => Promise<void>} check
 */
function testPage(name, query, check, viewport = DESKTOP) {
  test(name, async () => {
    const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5 });
    /** @type {string[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on(
      "request",
      (request) => request.url().startsWith(baseUrl) || errors.push(request.url()),
    );
    await page.goto(baseUrl + query);
    await page.locator("#board td").first().waitFor();
    await check(page).finally(() => page.close());
    assert.deepEqual(errors, []);
  });
}

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const getMoveButton = (page, name) => page.locator(`#board button[value="${name}"]`);

/** @type {(page: Page, text: string | RegExp) => Promise<void>} */
const waitForText = (page, text) => page.getByText(text).first().waitFor();

/** @type {(page: Page, count: number) => Promise<void>} */
const waitForLetterCount = async (page, count) => {
  await page.waitForFunction((n) => document.querySelectorAll(".letter").length === n, count);
};

/** @type {(page: Page, name: string, fullPage?: boolean) => Promise<void>} */
const saveScreenshot = async (page, name, fullPage = false) => {
  const directory = process.env.SCREENSHOTS;
  if (directory) await page.screenshot({ path: `${directory}/${name}.png`, fullPage });
};

testPage("following the best moves beats the engine on 1x7", "?board=1x7", async (page) => {
  await waitForText(page, "14 of 14 moves proven");
  assert.equal(await page.locator("#board .best").count(), 1);
  assert.equal(await getMoveButton(page, "S@r1c4").innerText(), "S\n+1");
  await page.selectOption("#opponent", "2");

  const over = page.locator("#engine:disabled");
  const best = page.locator("body:has(#seat-1[aria-current=true]) #board .best").first();
  while (await over.isHidden()) {
    const played = await page.locator("#moves li").count();
    await best.click();
    await page.locator("#moves li").nth(played).waitFor();
    await best.or(over).waitFor();
  }
  await waitForLetterCount(page, 7);
  assert.equal(await page.innerText("#headline"), "First player wins by 1");
  assert.ok((await page.locator("#lines line[data-seat='1']").count()) > 0);
});

testPage("a game can be played and undone by keyboard", "?board=3x3", async (page) => {
  for (const [index, letter] of [..."sos"].entries()) {
    await page.keyboard.press(letter);
    await waitForLetterCount(page, index + 1);
    await page.keyboard.press("ArrowRight");
  }
  assert.equal(await page.innerText("#score-1"), "1");
  assert.equal(await page.getAttribute("#seat-1", "aria-current"), "true", "the bonus move");

  await page.keyboard.press("[");
  await waitForLetterCount(page, 2);
  assert.equal(await page.locator("#lines line").count(), 0);
  assert.equal(page.url(), `${baseUrl}?board=3x3&moves=S@r1c1,O@r1c2,S@r1c3&at=2`);
  await page.reload();
  await waitForLetterCount(page, 2);
  await page.keyboard.press("]");
  await waitForLetterCount(page, 3);
  await page.keyboard.press("e");
  await waitForLetterCount(page, 4);
});

testPage("a line across an edge is drawn on both sides", "?board=4x5", async (page) => {
  await page.check("#wrap");
  await page.locator("#lines.wraps-rows.wraps-cols").waitFor();
  const moves = ["S@r1c2", "O@r1c1", "S@r1c5", "S@r4c5", "S@r2c2"];
  for (const [index, name] of moves.entries()) {
    await getMoveButton(page, name).click();
    await waitForLetterCount(page, index + 1);
  }
  assert.equal(await page.innerText("#score-1"), "1");
  assert.equal(await page.innerText("#score-2"), "1");
  await page.reload();
  await waitForLetterCount(page, moves.length);
  assert.equal(await page.locator("#lines line").count(), 4);
  await saveScreenshot(page, "wrapped");
});

testPage("the rules can be changed", "?board=S.S..S", async (page) => {
  assert.equal(await page.locator("#board .poisoned").count(), 2);
  await waitForText(page, "6 of 6 moves proven");
  assert.equal(await page.locator("#board .safe").count(), 2);
  await page.selectOption("#rules", "misere");
  await page.locator("#bonus:disabled").waitFor();
  await getMoveButton(page, "O@r1c2").click();
  await page.locator("#engine:disabled").waitFor();
  assert.equal(await page.innerText("#headline"), "Second player wins");
});

testPage("a new position cancels the search of a large one", "?board=9x9", async (page) => {
  await page.locator("#board [data-status=estimated]").first().waitFor();
  assert.equal(await page.locator("#board .best").count(), 0, "no move is proven best");
  await waitForText(page, /no clear preference|The engine prefers/);
  assert.match(await page.innerText("#ranking li"), /estimate [+−]\d.* to [+−]\d/);
  await saveScreenshot(page, "estimated", true);
  const label = page.locator("#board [data-status=estimated] b").first();
  assert.match(await label.innerText(), /^≈\s[+−]?\d/);
  assert.ok((await label.evaluate((b) => Number.parseFloat(getComputedStyle(b).fontSize))) >= 12);
  // Stalls one request, so that it is still pending at the click.
  await new Promise((resolve) => page.route(/api\/values\?board=9x9/, resolve, { times: 1 }));
  const cancelled = page.waitForEvent("requestfailed");
  await page.locator('#map a[href^="?board=1x7&"]').click();
  assert.match((await cancelled).url(), /api\/values\?board=9x9/);
  await waitForText(page, "14 of 14 moves proven");
  await page.goBack();
  await getMoveButton(page, "O@r9c9").waitFor();
});

testPage("a size can be typed", "?board=3x3", async (page) => {
  await page.fill("#rows", "2");
  await page.keyboard.press("Tab");
  await getMoveButton(page, "S@r3c1").waitFor({ state: "detached" });
  await page.keyboard.press("6");
  await page.keyboard.press("Tab");
  await getMoveButton(page, "S@r2c6").waitFor();
  assert.equal(await page.locator("#board td").count(), 12);
});

testPage("bad input is explained, as text", "?board=3x3&moves=<i>x</i>", async (page) => {
  assert.match(await page.innerText("#error"), /move 1.*<i>x<\/i>/);
  await page.fill("#position", "S../.X./...");
  await page.keyboard.press("Enter");
  await waitForText(page, "'X' at r2c2");
  await getMoveButton(page, "S@r1c1").click();
  await waitForLetterCount(page, 1);
  assert.ok(await page.isHidden("#error"));
});

/** @type {(page: Page) => Promise<void>} */
const waitForFirstPlayer = (page) => page.locator("#seat-1[aria-current=true]").waitFor();

testPage("the engine replies to a move that is played again", "?board=7x7", async (page) => {
  await page.selectOption("#strength", "1000");
  await page.selectOption("#opponent", "2");
  await page.waitForURL(/engine=2/);
  await getMoveButton(page, "O@r1c1").click();
  await waitForLetterCount(page, 2);
  await page.click("#back");
  await waitForLetterCount(page, 1);
  await page.locator("#board button").first().click();
  await waitForText(page, "It is the engine’s turn");
  await page.click("#back");
  await waitForLetterCount(page, 0);
  await getMoveButton(page, "O@r1c1").click();
  await waitForLetterCount(page, 2);
  await waitForFirstPlayer(page);
});

const AGAINST_ENGINE = "?board=7x7&engine=2&nodes=1000&values=false";

testPage("the engine replies after a failed request", AGAINST_ENGINE, async (page) => {
  await page.route(/api\/move/, (route) => route.abort());
  await getMoveButton(page, "O@r1c1").click();
  await waitForText(page, "No answer");
  await page.unrouteAll();
  await waitForLetterCount(page, 2);
  assert.ok(await page.isHidden("#error"));
});

testPage("a reload keeps the opponent and hides the values", "?board=7x7", async (page) => {
  await page.selectOption("#strength", "1000");
  await page.selectOption("#opponent", "2");
  await page.uncheck("#show-values");
  await page.waitForURL(baseUrl + AGAINST_ENGINE);
  await page.reload();
  await waitForText(page, "Values are hidden");
  assert.equal(await page.locator("#board [data-status]").count(), 0);
  await getMoveButton(page, "O@r1c1").click();
  await waitForLetterCount(page, 2);
});

testPage("a rejected change restores the controls", "?board=SOS..", async (page) => {
  await page.selectOption("#rules", "simple");
  await waitForText(page, "the game is over");
  assert.equal(await page.inputValue("#rules"), "general");
  await page.fill("#rows", "900");
  await page.keyboard.press("Enter");
  await waitForText(page, "at most 1024 cells");
  assert.equal(await page.inputValue("#rows"), "1");
  await waitForText(page, "4 of 4 moves proven");
});

const DAMAGED_LINK = "?board=3x3&moves=S@r1c1,O@r2c2,S@r";

testPage("a damaged link keeps its valid moves", DAMAGED_LINK, async (page) => {
  await waitForLetterCount(page, 2);
  assert.match(await page.innerText("#error"), /move 3/);
});

testPage("Simple rules explain their values", "?board=S..S&rules=simple", async (page) => {
  await waitForText(page, "−1 a loss");
});

/** @param {Page} page */
async function assertErrorInView(page) {
  await page.fill("#position", "X");
  await page.keyboard.press("Enter");
  await page.locator("#error").waitFor();
  assert.ok((await page.evaluate(() => scrollY)) > 0);
  const box = await page.locator("#error").boundingBox();
  assert.ok(box && box.y >= 0 && box.y + box.height <= PHONE.height);
  await saveScreenshot(page, "phone-error");
}
testPage("an error is visible on a scrolled phone", "?board=4x4", assertErrorInView, PHONE);

testPage("the winning strategy can be walked", "?board=1x13&rules=simple", async (page) => {
  const isOver = page.locator("#engine:disabled");
  for (let count = 1; await isOver.isHidden(); count++) {
    await page.locator("#strategy:enabled").waitFor();
    assert.equal(await page.innerText("#headline"), "First player wins");
    if (count === 2) await saveScreenshot(page, "strategy");
    await page.keyboard.press("p");
    await waitForLetterCount(page, count);
  }
  assert.equal(await page.innerText("#headline"), "First player wins");
});

const MIDGAME =
  "?board=5x5&moves=S@r1c1,O@r2c2,S@r3c3,S@r1c4,O@r5c1,S@r4c5,O@r4c4,S@r5c5,O@r5c2,O@r3c2,O@r4c1,S@r3c5,O@r2c1,O@r4c2,O@r5c3";

for (const [name, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  /** @param {Page} page */
  const assertFits = async (page) => {
    await page.locator("#search[data-state=done]").waitFor();
    await saveScreenshot(page, name, viewport === PHONE);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
    const overflow = await page.locator("#frame").evaluate((e) => e.scrollWidth - e.clientWidth);
    assert.equal(overflow, 0);
  };
  testPage(`the page fits a ${name}`, MIDGAME, assertFits, viewport);
}
