// The script of each of our Streamlit components. It loads the player, and calls one function.

const { folder, module, name, failed } = JSON.parse("GIVEN");
// A proxy may serve the app under a path that the server never sees. Streamlit's own script has it.
const root = document.querySelector("script[src*='static/js/']");
const base = new URL(`../../${folder}/`, root.src);

function styles() {
  const link = document.createElement("link");
  Object.assign(link, { rel: "stylesheet", href: new URL("styles.css", base) });
  document.head.append(link);
  return new Promise((onload, onerror) => Object.assign(link, { onload, onerror }));
}

export default async function mount(part) {
  let loaded;
  try {
    window.landscapeStyles ??= styles();
    [loaded] = await Promise.all([import(new URL(module, base).href), window.landscapeStyles]);
  } catch (error) {
    const notice = Object.assign(document.createElement("p"), {
      textContent: failed,
      role: "alert",
    });
    part.parentElement.replaceChildren(notice);
    return console.error(error);
  }
  return loaded[name](part);
}
