const byId = (id) => document.getElementById(id);
const element = (tag, textContent, onclick) => Object.assign(document.createElement(tag), { textContent, onclick });

let chats = [[]];
let current = 0;

function draw() {
  const name = localStorage.getItem("name");
  history.replaceState(null, "", name ? "#chat" : "#login");
  byId("login").hidden = Boolean(name);
  byId("chat").hidden = !name;
  byId("greeting").textContent = `Logged in as ${name}`;
  byId("title").textContent = `Chat ${current + 1}`;
  byId("chats").replaceChildren(...chats.map((_, index) => element("button", `Chat ${index + 1}`, () => show(index))));
  byId("messages").replaceChildren(...chats[current].map((text) => element("p", text)));
  byId(name ? "message" : "name").focus();
}

function show(index) {
  current = index;
  draw();
}

function onSubmit(form, input, use) {
  byId(form).onsubmit = (event) => {
    event.preventDefault();
    use(byId(input).value);
    event.target.reset();
    draw();
  };
}

onSubmit("login", "name", (name) => localStorage.setItem("name", name));
onSubmit("send", "message", (text) => chats[current].push(text));
byId("new-chat").onclick = () => show(chats.push([]) - 1);
byId("log-out").onclick = () => {
  localStorage.removeItem("name");
  chats = [[]];
  show(0);
};
draw();
