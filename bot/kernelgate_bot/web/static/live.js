// Keeps the parts marked data-live up to date by fetching the page again. Forms lie outside them.
"use strict";

const shown = new Map();
const BACKGROUND_SECONDS = 30;
let title = document.title;

function identity(element) {
  return [element.tagName, element.getAttribute("href"), element.ariaLabel, element.closest("[id]").id].join();
}

function replace(region, fresh) {
  const focused = region.contains(document.activeElement) && identity(document.activeElement);
  for (const details of region.querySelectorAll("details[id]")) {
    fresh.ownerDocument.getElementById(details.id)?.toggleAttribute("open", details.open);
  }
  region.replaceChildren(...fresh.childNodes);
  if (focused) {
    region.tabIndex = -1;
    const same = [...region.querySelectorAll("a, summary, pre")].find((each) => identity(each) === focused);
    (same ?? region).focus({ preventScroll: true });
  }
}

// Returns the text node and the offset in it that lie `offset` characters into the page.
function pointAt(offset) {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode() && offset > texts.currentNode.length) offset -= texts.currentNode.length;
  return [texts.currentNode, offset];
}

// Makes a change, then selects the text that was selected before it, at the nearest place that still has it.
function keepingSelection(change) {
  const selection = getSelection();
  if (selection.isCollapsed) return change();
  const selected = selection.getRangeAt(0);
  const text = selected.toString();
  const before = new Range();
  before.setStart(document.body, 0);
  before.setEnd(selected.startContainer, selected.startOffset);
  const was = before.toString().length;
  change();
  if (selected.toString() === text) return;
  const all = document.body.textContent;
  const places = [all.indexOf(text, was), all.lastIndexOf(text, was)].filter((at) => at >= 0);
  const [start] = places.sort((a, b) => Math.abs(a - was) - Math.abs(b - was));
  if (places.length) selection.setBaseAndExtent(...pointAt(start), ...pointAt(start + text.length));
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
  if (response.status === 403 || response.status === 404) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  title = page.title;
  document.body.dataset.refresh = page.body.dataset.refresh;
  keepingSelection(() => {
    for (const [region, html] of shown) {
      const fresh = page.getElementById(region.id);
      if (fresh && fresh.innerHTML !== html) {
        shown.set(region, fresh.innerHTML);
        replace(region, fresh);
      }
    }
  });
}

// Waits for the next update. A tab in the background has fewer, but its title is still in view.
function pause() {
  const seconds = document.hidden ? BACKGROUND_SECONDS : document.body.dataset.refresh;
  return new Promise((wake) => {
    setTimeout(wake, 1000 * seconds);
    document.onvisibilitychange = () => document.hidden || wake();
  });
}

async function follow() {
  const stale = document.getElementById("stale");
  for (const region of document.querySelectorAll("[data-live]")) shown.set(region, region.innerHTML);
  while (document.body.dataset.refresh) {
    await pause();
    stale.hidden = await refresh().then(() => true, () => false);
    document.title = (stale.hidden ? "" : stale.dataset.title) + title;
  }
}

follow();
