// The frame around the views. The address holds the state: #VIEW/METRIC/FUNCTION.
import { metricAt, run } from "./data.js";
import { button, el, having, menu } from "./dom.js";
import { availableViews } from "./views.js";

function start() {
    const views = availableViews();
    const tabs = views.map(({ title }, i) => having(el("a", title), { title: `Key ${(i + 1) % 10}` }));
    const scale = el("p");
    const stage = having(el("main"), { tabindex: -1 });
    const state = { view: views[0], metric: 0, selected: -1, hash: "" };

    /** @param {string} view @param {number} routine */
    const address = (view, routine = -1) => `#${view}/${state.metric}${routine < 0 ? "" : `/${routine}`}`;
    /**
     * The tabs carry the selection to the views that follow one function.
     * @param {number} routine
     */
    const select = (routine) => {
        state.selected = routine;
        views.forEach(({ id }, i) => having(tabs[i], {
            href: address(id, id === "flame" ? -1 : routine), "aria-current": views[i] === state.view && "page",
        }));
    };
    const metrics = menu("Metric", run().metrics, 0, (index) => location.assign(`#${state.view.id}/${index}`));
    const show = () => {
        state.hash = location.hash;
        const [id, metricIndex, routine] = state.hash.slice(1).split("/");
        state.view = views.find((view) => view.id === id) ?? views[0];
        state.metric = metrics.selectedIndex = run().metrics[Number(metricIndex)] ? Number(metricIndex) : 0;
        const metric = metricAt(state.metric);
        select(metric.routines[Number(routine)] ? Number(routine) : -1);
        scale.textContent = metric.summary.scale;
        const hadFocus = stage.contains(document.activeElement);
        stage.replaceChildren(state.view.render({ metric, selected: state.selected, select, address }));
        if (hadFocus) stage.focus();
    };

    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    /** @param {boolean} dark */
    const setTheme = (dark) => {
        document.documentElement.classList.toggle("dark", dark);
        theme.textContent = dark ? "Light" : "Dark";
        show();
    };
    const theme = button("", () => setTheme(!document.documentElement.classList.contains("dark")));

    document.title = `${run().program} · Taut`;
    document.body.append(
        el("header",
            el("div.title", el("span.brand", "Taut"), el("h1", run().program), scale,
                run().metrics.length > 1 && metrics, having(theme, { title: "Change the colours" })),
            having(el("nav", ...tabs), { "aria-label": "Views" })),
        stage);
    const follow = () => state.hash === location.hash || show();
    addEventListener("hashchange", follow);
    addEventListener("keydown", (event) => {
        pressShortcut(event, tabs, stage);
        // "hashchange" can come after the next key, which is meant for the new view.
        follow();
    });
    prefersDark.onchange = () => setTheme(prefersDark.matches);
    setTheme(prefersDark.matches);
}

/** @param {KeyboardEvent} event @param {HTMLElement[]} tabs @param {HTMLElement} stage */
function pressShortcut(event, tabs, stage) {
    const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.target instanceof HTMLInputElement && (event.key === "Enter" || event.key === "ArrowDown")) {
        /** @type {HTMLElement | null} */ (stage.querySelector(".grid, .drawing"))?.focus();
    } else if (!typing && event.key === "/") {
        event.preventDefault();
        stage.querySelector("input")?.select();
        stage.querySelector("input")?.focus();
    } else if (!typing && /^\d$/.test(event.key)) {
        stage.focus();
        tabs[(Number(event.key) + 9) % 10]?.click();
    }
}

start();
