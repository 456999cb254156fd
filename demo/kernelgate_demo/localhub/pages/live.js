// Keeps the parts marked data-live up to date, and sends the form without leaving the page.
// The comment box and the choice of user lie outside those parts, so an update never touches them.
"use strict";

const form = document.getElementById("controls");
const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part, part.innerHTML]));
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
const identity = (element) => `${element.closest("[id]").id} ${element.textContent}`;
let sending = false;
let sent = 0;

function show(page) {
  document.title = page.title;
  for (const [part, html] of shown) {
    const fresh = page.getElementById(part.id);
    if (fresh.innerHTML === html) continue;
    shown.set(part, fresh.innerHTML);
    const open = [...part.querySelectorAll("details[open] > summary")].map(identity);
    const focused = part.contains(document.activeElement) && identity(document.activeElement);
    part.replaceChildren(...fresh.childNodes);
    for (const each of part.querySelectorAll("summary")) each.parentNode.open ||= open.includes(identity(each));
    [...part.querySelectorAll("a, button, summary")].find((each) => identity(each) === focused)?.focus({ preventScroll: true });
  }
}

async function refresh() {
  const before = sent;
  const page = await parse(await fetch(location.href));
  if (sent === before) show(page); // Otherwise it may be older than the form's answer.
}

async function send(button) {
  const fields = new FormData(form, button);
  const draft = form.elements.body?.value;
  const response = await fetch(location.href, { method: "POST", body: new URLSearchParams(fields) });
  const page = await parse(response);
  sent += 1;
  show(page);
  document.getElementById("problem").textContent = page.getElementById("problem").textContent;
  if (response.ok && button.value === "comment" && form.elements.body.value.startsWith(draft)) {
    form.elements.body.value = form.elements.body.value.slice(draft.length);
  }
}

async function reporting(request) {
  document.getElementById("stale").hidden = await request.then(() => true, () => false);
}

// The second half of a double click would land on the Reopen button that has replaced Close.
addEventListener("click", (event) => event.detail > 1 && form && event.target.form === form && event.target.type === "submit" && event.preventDefault());

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (sending) return;
  sending = true;
  await reporting(send(event.submitter));
  sending = false;
});

(async () => {
  for (;;) {
    await new Promise((wake) => setTimeout(wake, 1000));
    if (!document.hidden) await reporting(refresh());
  }
})();
