// Source files with their costs in the margin.
import { records, section } from "./data.js";
import { button, el, hint, largest, menu } from "./dom.js";
import { asPercent, baseName } from "./format.js";
import { Grid } from "./grid.js";
import { asCalls } from "./routines.js";
import { colouredLines } from "./syntax.js";

/** @typedef {import("./data.js").LineCost & {text: string}} SourceLine */

/** @param {import("./data.js").SourceFile} file @param {string[]} text @returns {SourceLine[]} */
function costedLines(file, text) {
    const lines = text.map((line, i) => ({ text: line, line: i + 1, self: 0, total: 0, calls: 0 }));
    for (const cost of records(file.lines)) Object.assign(lines[cost.line - 1] ?? {}, cost);
    return lines;
}

/** @param {string} path @param {SourceLine[]} lines @param {number} whole @param {boolean} counted */
function sourceGrid(path, lines, whole, counted) {
    const coloured = colouredLines(path, lines.map((line) => line.text));
    const most = largest(lines.map((line) => line.self));
    /** @param {number} value */
    const share = (value) => (value ? asPercent(value / whole) : "");
    /** @type {import("./grid.js").Column<SourceLine>[]} */
    const columns = [
        { heading: "Self", show: (line) => share(line.self) },
        { heading: "Total", show: (line) => share(line.total) },
        { heading: counted ? "Calls" : "", width: counted ? undefined : "0", show: (line) => asCalls(line.calls) },
        { heading: "Line", show: (line) => el("span.place", `${line.line}`) },
        { heading: "", width: "minmax(40rem, 1fr)", show: (line) => coloured(line.line - 1) },
    ];
    return new Grid({
        label: "Source", rowHeight: 21, columns: columns.filter((column) => column.width !== "0"),
        decorate: (line, row) => {
            row.classList.add("heat");
            row.style.setProperty("--heat", `${line.self && 0.05 + (0.3 * line.self) / most}`);
        },
    }, lines);
}

/** @param {import("./data.js").Context} context */
export function sourceView({ metric, selected }) {
    /** @type {Record<string, {lines: string[], changed: boolean}>} */
    const texts = section("sources");
    const files = metric.listing.files.filter((file) => Object.keys(texts).includes(file.path));
    if (!files.length) return hint("No source file has a cost in this metric.");
    const routine = metric.routines[selected];
    const wanted = files.findIndex((file) => file.path === routine?.file);
    const note = el("span.hint");
    const body = el("div.fill");
    let next = () => {};
    /** @param {number} index @param {number} start a line, or 0 for the costliest */
    const show = (index, start) => {
        const { lines: text, changed } = texts[files[index].path];
        const lines = costedLines(files[index], text);
        const grid = sourceGrid(files[index].path, lines, metric.listing.total, !metric.sampled);
        const ranked = lines.filter((line) => line.total > 0).sort((a, b) => b.self - a.self);
        next = () => grid.moveTo(ranked[(ranked.indexOf(lines[grid.at]) + 1) % ranked.length]?.line - 1 || 0);
        if (start) grid.moveTo(start - 1);
        else next();
        note.replaceChildren(files[index].path, changed ? el("span.bad", " has changed since the run") : "");
        body.replaceChildren(grid.element);
    };
    show(Math.max(0, wanted), wanted < 0 ? 0 : routine.line);
    const names = files.map((file) => `${baseName(file.path)}  ${asPercent(file.self / metric.listing.total)}`);
    return el("div.fill",
        el("div.tools", menu("File", names, Math.max(0, wanted), (index) => show(index, 0)),
            button("Next costliest line", () => next()), note),
        routine && wanted < 0 && hint(`The page does not hold the source of ${routine.label}.`), body);
}
