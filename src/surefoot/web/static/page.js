// Keeps the page current, and sends answers. Nodes are changed in place, so what the reader has done to them stays.

const PAUSE = 1000;
const view = document.querySelector(".view");
const notice = document.querySelector("#notice");
const offline = document.querySelector("#offline");

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
const isTyped = (field) => field.value && !field.form.classList.contains("sent");
const holdsNote = (node) => [...(node.querySelectorAll?.("textarea") ?? [])].some(isTyped);

function morph(old, fresh) {
  if (old.isEqualNode(fresh) || (old.nodeName === "FORM" && old.dataset.key === fresh.dataset.key)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue;
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    else if (old.getAttribute(name) !== fresh.getAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
  }
  morphChildren(old, fresh);
}

function morphChildren(old, fresh) {
  const spare = new Map();
  for (const node of [...old.childNodes].reverse()) {
    if (!spare.has(keyOf(node))) spare.set(keyOf(node), []);
    spare.get(keyOf(node)).push(node);
  }
  const pairs = [...fresh.childNodes].map((node) => [spare.get(keyOf(node))?.pop(), node]);
  for (const node of [...spare.values()].flat()) {
    if (holdsNote(node)) node.classList.add("settled");
    else node.remove();
  }
  let place = old.firstChild;
  for (const [kept, node] of pairs) {
    // Text may go anywhere, but an element that is moved would lose its focus and its scroll position.
    while (place && place !== kept && (place.classList?.contains("settled") || (kept?.tagName && !place.tagName))) {
      place = place.nextSibling;
    }
    if (kept) morph(kept, node);
    if (kept && kept === place) place = place.nextSibling;
    else old.insertBefore(kept ?? node, place);
  }
}

async function refresh() {
  const response = await fetch(`${location.pathname}?shown=${document.body.dataset.version}`).catch(() => null);
  const isPage = response?.headers.get("content-type")?.startsWith("text/html");
  offline.hidden = Boolean(isPage || response?.status === 204);
  if (!isPage) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = document.activeElement;
  morph(view, page.querySelector(".view"));
  if (focused !== document.activeElement) {
    (focused.isConnected ? focused : view.querySelector("main")).focus({ preventScroll: true });
  }
  document.title = page.title;
  document.body.dataset.version = page.body.dataset.version;
}

async function follow() {
  try {
    if (!document.hidden) await refresh();
  } finally {
    setTimeout(follow, PAUSE);
  }
}

async function send(form) {
  const body = JSON.stringify(Object.fromEntries(new FormData(form)));
  const gone = { error: { message: "the answer was not recorded", help: "see whether `surefoot ui` is still running" } };
  form.classList.add("sending");
  const said = await fetch("./answer", { method: "POST", body }).then((response) => response.json()).catch(() => gone);
  form.classList.remove("sending");
  form.querySelector("[role=alert]").textContent = said.error ? `${said.error.message}: ${said.error.help}` : "";
  if (said.error) return;
  form.classList.add("sent");
  form.closest(".settled")?.remove();
  notice.textContent = `Answered ${said.question} with ${said.choice}.${said.next ? ` Go on with: ${said.next}` : ""}`;
  await refresh();
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!event.target.matches(".sending, .sent")) send(event.target);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") notice.textContent = "";
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

document.addEventListener("change", ({ target }) => {
  if (target.name !== "choice") return;
  for (const field of target.form.querySelectorAll("textarea")) field.required = field.name in target.dataset;
});

setTimeout(follow, PAUSE);
