// The timeline: a summary of the whole run, and below it each thread's calls in a window of time.
import { drawing, resolveColour, writeFitted } from "./canvas.js";
import { KINDS } from "./data.js";
import { button, choice, clamp, el, hint, largest, onKeys, readout, searchBox, swatch } from "./dom.js";
import { scatter } from "./flame.js";
import { asCount, asTime } from "./format.js";
import { firstAfter, loadTrace, slicesAt } from "./trace.js";

/** @typedef {import("./trace.js").Slice} Slice */

const TIMELINE = { names: 128, row: 19, gap: 9, axis: 20, band: 52, mostRows: 300, mostArrows: 400 };
const NARROWEST_WINDOW = 100;

/** @param {number} nanoseconds */
const asSpan = (nanoseconds) => asTime(nanoseconds / 1000);

/**
 * With the digits that tell it from its neighbours.
 * @param {number} time @param {number} step
 */
function asInstant(time, step) {
    const unit = clamp(Math.floor(Math.log10(Math.max(time, step)) / 3), 0, 3);
    const digits = Math.max(0, 3 * unit - Math.floor(Math.log10(step)));
    return `${(time / 1000 ** unit).toFixed(digits)} ${["ns", "µs", "ms", "s"][unit]}`;
}

/** @param {HTMLElement} element @param {(from: number, to: number, step: number) => void} drag */
function onDrag(element, drag) {
    element.onpointerdown = (down) => {
        const left = element.getBoundingClientRect().left;
        let last = down.clientX;
        element.setPointerCapture(down.pointerId);
        element.onpointermove = ({ clientX }) => {
            drag(down.clientX - left, clientX - left, clientX - last);
            last = clientX;
        };
        element.onlostpointercapture = () => element.onpointermove = null;
    };
}

class Timeline {
    constructor() {
        this.trace = loadTrace();
        this.from = 0;
        this.to = this.trace.end;
        this.plotWidth = 1;
        this.stacked = this.trace.lanes.length <= 16;
        /** @type {boolean[] | null} by region */
        this.marked = null;
        this.chosenLane = 0;
        this.status = readout();
        this.note = hint("");
        this.band = drawing("Summary of the run; drag to choose a window", (width) => {
            this.plotWidth = Math.max(1, width - TIMELINE.names);
            return { height: TIMELINE.band + TIMELINE.axis + 6, draw: (pen) => this.drawBand(pen) };
        });
        this.calls = drawing("Timeline; arrows move, plus and minus zoom, Escape shows all", () =>
            ({ height: this.laneTops().at(-1) ?? 0, draw: (pen) => this.drawLanes(pen) }));
        this.listenToPointer(this.calls.element);
        this.listenToKeys(this.band.element);
        this.listenToKeys(this.calls.element);
        onDrag(this.band.element, (a, b) => {
            const [from, to] = [a, b].map((x) => (x - TIMELINE.names) / this.plotWidth * this.trace.end);
            this.show(Math.max(0, Math.min(from, to)), Math.min(this.trace.end, Math.max(from, to)));
        });
        this.describeWindow();
    }

    /** @param {number} x */
    timeAt(x) {
        return this.from + (x - TIMELINE.names) / this.plotWidth * (this.to - this.from);
    }

    /** @param {number} time */
    xOf(time) {
        return TIMELINE.names + (time - this.from) / (this.to - this.from) * this.plotWidth;
    }

    /**
     * Deeper calls are drawn over the last row.
     * @param {import("./trace.js").Lane} lane
     */
    rowCount(lane) {
        const most = this.stacked ? Math.floor(TIMELINE.mostRows / this.trace.lanes.length) : 1;
        return Math.max(1, Math.min(lane.rows.length, most));
    }

    /** And last, the bottom. */
    laneTops() {
        const tops = [0];
        for (const lane of this.trace.lanes)
            tops.push(tops[tops.length - 1] + this.rowCount(lane) * TIMELINE.row + (this.stacked ? TIMELINE.gap : 3));
        return tops;
    }

    /** @param {number} from @param {number} to */
    show(from, to) {
        const length = clamp(to - from, Math.min(NARROWEST_WINDOW, this.trace.end), this.trace.end);
        this.from = clamp(from, 0, this.trace.end - length);
        this.to = this.from + length;
        this.describeWindow();
        this.band.repaint();
        this.calls.repaint();
    }

    /** @param {number} factor @param {number} fixed the time that stays where it is */
    zoom(factor, fixed = (this.from + this.to) / 2) {
        const scale = Math.max(factor, NARROWEST_WINDOW / (this.to - this.from));
        this.show(fixed + (this.from - fixed) * scale, fixed + (this.to - fixed) * scale);
    }

    /** @param {number} share of the window */
    pan(share) {
        const shift = share * (this.to - this.from);
        this.show(this.from + shift, this.to + shift);
    }

    /** @param {HTMLElement} element */
    listenToPointer(element) {
        onDrag(element, (_from, _to, step) => this.pan(-step / this.plotWidth));
        element.addEventListener("wheel", (event) => {
            if (event.offsetX < TIMELINE.names) return;
            event.preventDefault();
            if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.plotWidth);
            else this.zoom(1.002 ** clamp(event.deltaY, -300, 300), this.timeAt(event.offsetX));
        }, { passive: false });
        /** @param {MouseEvent} event */
        const under = ({ offsetX, offsetY }) => {
            const tops = this.laneTops();
            const index = tops.findIndex((top) => top > offsetY) - 1;
            const lane = this.trace.lanes[index];
            if (!lane || offsetX < TIMELINE.names) return { index, open: [] };
            const row = Math.floor((offsetY - tops[index]) / TIMELINE.row);
            const open = slicesAt(lane, this.timeAt(offsetX), (this.to - this.from) / this.plotWidth);
            return { index, open: row + 1 < this.rowCount(lane) ? open.slice(0, row + 1) : open };
        };
        element.onmousemove = (event) => this.describe(under(event));
        element.onmouseleave = () => this.describeWindow();
        element.ondblclick = (event) => this.zoomTo(under(event).open.at(-1));
        element.onfocus = element.onblur = this.calls.repaint;
    }

    /**
     * The keyboard's pointer is the middle of the window, in the chosen lane.
     * @param {HTMLElement} element
     */
    listenToKeys(element) {
        const middle = () => ({
            index: this.chosenLane, open: slicesAt(this.trace.lanes[this.chosenLane], (this.from + this.to) / 2, 0),
        });
        /** @param {() => void} action */
        const thenDescribe = (action) => () => {
            action();
            this.describe(middle());
        };
        /** @param {number} step */
        const changeLane = (step) => thenDescribe(() => {
            this.chosenLane = clamp(this.chosenLane + step, 0, this.trace.lanes.length - 1);
            this.calls.repaint();
        });
        const zoomIn = thenDescribe(() => this.zoom(0.5));
        onKeys(element, {
            "ArrowLeft": thenDescribe(() => this.pan(-0.1)),
            "ArrowRight": thenDescribe(() => this.pan(0.1)),
            "ArrowUp": changeLane(-1),
            "ArrowDown": changeLane(1),
            "+": zoomIn,
            "=": zoomIn,
            "-": thenDescribe(() => this.zoom(2)),
            "Enter": thenDescribe(() => this.zoomTo(middle().open.at(-1))),
            "Escape": () => this.show(0, this.trace.end),
        });
    }

    /** @param {Slice | undefined} slice */
    zoomTo(slice) {
        const margin = slice ? (slice.end - slice.start) / 10 : 0;
        if (slice) this.show(slice.start - margin, slice.end + margin);
    }

    describeWindow() {
        const step = (this.to - this.from) / 100;
        this.status.replaceChildren(el("b", asSpan(this.to - this.from)),
            ` from ${asInstant(this.from, step)} to ${asInstant(this.to, step)}`);
    }

    /** @param {{index: number, open: Slice[]}} place */
    describe({ index, open }) {
        const slice = open.at(-1);
        if (!slice) return this.describeWindow();
        const labels = open.map(({ region }) => this.trace.regions[region].label);
        const label = labels.pop();
        const length = slice.end - slice.start;
        this.status.replaceChildren(
            el("b", slice.merged > 1 ? `${asCount(slice.merged)} short calls, mostly ${label}` : label),
            ` ${[asSpan(length), `at ${asInstant(slice.start, Math.max(1, length / 10))}`,
                this.trace.lanes[index].name, labels.slice(-6).join(" › ")].filter(Boolean).join(" · ")}`);
    }

    /** @param {CanvasRenderingContext2D} pen */
    drawBand(pen) {
        const { summary, end } = this.trace;
        const { names, band } = TIMELINE;
        const most = largest(summary[0].map((_, bin) => summary.reduce((sum, kind) => sum + kind[bin], 0)));
        const tops = new Float64Array(this.plotWidth).fill(band);
        summary.forEach((bins, kind) => {
            pen.fillStyle = resolveColour(KINDS[kind].colour);
            for (let x = 0; x < this.plotWidth; x++) {
                const first = Math.floor(x * bins.length / this.plotWidth);
                const part = bins.slice(first, Math.max(first + 1, (x + 1) * bins.length / this.plotWidth));
                const height = band * part.reduce((sum, value) => sum + value, 0) / part.length / (most || 1);
                pen.fillRect(names + x, tops[x] -= height, 1, height);
            }
        });
        const [left, right] = [this.from, this.to].map((time) => time / end * this.plotWidth);
        pen.fillStyle = resolveColour("var(--card)");
        pen.globalAlpha = 0.65;
        pen.fillRect(names, 0, left, band);
        pen.fillRect(names + right, 0, this.plotWidth - right, band);
        pen.globalAlpha = 1;
        pen.strokeStyle = resolveColour("var(--text)");
        if (right - left < this.plotWidth) pen.strokeRect(names + left, 0.5, right - left, band - 1);
        pen.fillStyle = resolveColour("var(--faint)");
        pen.fillText("Whole run", 0, band / 2);
        this.drawAxis(pen, band + 6);
    }

    /** @param {CanvasRenderingContext2D} pen @param {number} top */
    drawAxis(pen, top) {
        const least = Math.max(1, (this.to - this.from) * 110 / this.plotWidth);
        const power = 10 ** Math.floor(Math.log10(least));
        const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
        for (let time = Math.ceil(this.from / step) * step; time < this.to; time += step) {
            const [x, text] = [Math.round(this.xOf(time)), time ? asInstant(time, step) : "0"];
            pen.fillRect(x, top + 4, 1, TIMELINE.axis - 4);
            if (x + 4 + pen.measureText(text).width < TIMELINE.names + this.plotWidth)
                pen.fillText(text, x + 4, top + TIMELINE.axis / 2);
        }
    }

    /** @param {CanvasRenderingContext2D} pen */
    drawLanes(pen) {
        const kinds = KINDS.map(({ colour }) => resolveColour(colour));
        const [text, faint, rest, card] =
            ["text", "faint", "rest", "card"].map((name) => resolveColour(`var(--${name})`));
        const fills = this.trace.regions.map(({ label, kind }, region) => {
            const greyed = this.marked && !this.marked[region];
            const strength = greyed ? 30 : kind ? 75 : 28 + 42 * scatter(label);
            return `color-mix(in srgb, ${greyed ? rest : kinds[kind]} ${strength}%, ${card})`;
        });
        const tops = this.laneTops();
        const focused = document.activeElement === this.calls.element;
        this.trace.lanes.forEach((lane, index) => {
            pen.fillStyle = focused && index === this.chosenLane ? text : faint;
            writeFitted(pen, lane.name, 0, tops[index] + TIMELINE.row / 2, TIMELINE.names - 8);
            const last = this.rowCount(lane) - 1;
            lane.rows.forEach((row, depth) => this.drawRow(pen, row, {
                y: tops[index] + Math.min(depth, last) * TIMELINE.row, fills, text,
                covering: depth >= last ? lane.rows[depth + 1] : undefined,
            }));
        });
        pen.strokeStyle = pen.fillStyle = text;
        this.drawArrows(pen, tops);
    }

    /**
     * Slices under a pixel wide are summed up: the longest gives the pixel its colour, and together
     * they give its strength.
     * @param {CanvasRenderingContext2D} pen @param {Slice[]} row
     * @param {{y: number, fills: string[], text: string, covering: Slice[] | undefined}} style
     */
    drawRow(pen, row, { y, fills, text, covering }) {
        /** @type {(region: number, x: number, width: number, strength: number) => void} */
        const paint = (region, x, width, strength) => {
            pen.globalAlpha = Math.min(1, strength);
            pen.fillStyle = fills[region];
            pen.fillRect(x, y, width, TIMELINE.row - 1);
            pen.globalAlpha = 1;
        };
        let pixel = { x: -1, region: 0, longest: 0, covered: 0 };
        const paintPixel = () => pixel.x >= 0 && paint(pixel.region, pixel.x, 1, 0.25 + pixel.covered);
        for (let i = firstAfter(row, this.from); i < row.length && row[i].start < this.to; i++) {
            const { start, end, region, merged } = row[i];
            const x = this.xOf(Math.max(start, this.from));
            const width = this.xOf(Math.min(end, this.to)) - x;
            if (width >= 1) {
                paint(region, x, width > 4 && !covering ? width - 1 : width, merged > 1 ? 0.7 : 1);
                const label = this.trace.regions[region].label;
                const cover = covering?.[firstAfter(covering, Math.max(start, this.from))];
                pen.fillStyle = text;
                writeFitted(pen, merged > 1 ? `${label} ×${asCount(merged)}` : label, x + 4, y + TIMELINE.row / 2,
                    Math.min(width, cover ? this.xOf(cover.start) - x : width) - 8);
                continue;
            }
            if (Math.floor(x) !== pixel.x) {
                paintPixel();
                pixel = { x: Math.floor(x), region, longest: width, covered: 0 };
            }
            if (width > pixel.longest) [pixel.region, pixel.longest] = [region, width];
            pixel.covered += width;
        }
        paintPixel();
    }

    /** @param {CanvasRenderingContext2D} pen @param {number[]} tops */
    drawArrows(pen, tops) {
        const arrows = this.trace.arrows.filter(({ from, to }) => to >= this.from && from <= this.to);
        const tooMany = arrows.length > TIMELINE.mostArrows;
        this.note.textContent = [...traceNotes(this.trace), tooMany ? "Zoom in to see messages." : ""].join(" ");
        /** @param {number} index @param {number} time */
        const yOf = (index, time) => {
            const lane = this.trace.lanes[index];
            return tops[index] + (clamp(slicesAt(lane, time, 0).length, 1, this.rowCount(lane)) - 0.5) * TIMELINE.row;
        };
        pen.rect(TIMELINE.names, 0, this.plotWidth, tops[tops.length - 1]);
        pen.clip();
        pen.globalAlpha = arrows.length > 50 ? 0.35 : 0.7;
        for (const { fromLane, from, toLane, to } of tooMany ? [] : arrows) {
            const [x, y, tipX, tipY] = [this.xOf(from), yOf(fromLane, from), this.xOf(to), yOf(toLane, to)];
            const angle = Math.atan2(tipY - y, tipX - x);
            pen.beginPath();
            pen.moveTo(x, y);
            pen.lineTo(tipX, tipY);
            pen.stroke();
            pen.beginPath();
            pen.moveTo(tipX, tipY);
            pen.arc(tipX, tipY, 7, angle + Math.PI - 0.4, angle + Math.PI + 0.4);
            pen.fill();
        }
    }
}

/**
 * What the picture leaves out.
 * @param {import("./trace.js").Trace} trace
 */
function traceNotes({ damaged, completeFrom, lanes, laneCount, shortest, arrowStride, regions }) {
    return [
        damaged && "The trace is damaged, and is shown up to the damage.",
        completeFrom && `Events before ${asSpan(completeFrom)} were dropped.`,
        laneCount > lanes.length && `The first ${lanes.length} of ${asCount(laneCount)} threads are drawn.`,
        regions.some(({ hot }) => hot) && "Hot calls were counted but not traced.",
        shortest && `Calls under ${asSpan(shortest)} are merged; “taut export --format chrome” has them all.`,
        arrowStride > 1 && `One message in ${arrowStride} is drawn.`,
    ].filter(Boolean);
}

export function timelineView() {
    const timeline = new Timeline();
    const { regions, summary, end } = timeline.trace;
    const search = searchBox("Search functions", (matches) => {
        timeline.marked = matches && regions.map(({ label }) => matches(label));
        timeline.calls.repaint();
    });
    const layouts = timeline.stacked ? ["Call stacks", "One row each"] : ["One row each", "Call stacks"];
    return el("div.fill",
        el("div.tools", search, button("Reset zoom", () => timeline.show(0, end)),
            choice("Layout", layouts, (index) => {
                timeline.stacked = layouts[index] === "Call stacks";
                timeline.calls.repaint();
            }),
            el("span.hint", "Scroll to zoom, drag to move"),
            el("div.legend",
                ...KINDS.filter((_, i) => largest(summary[i])).map((kind) => swatch(kind.colour, kind.name)))),
        el("div.card.fill.timeline", timeline.status, el("div.scroll.pinned", timeline.band.element),
            el("div.scroll", timeline.calls.element), timeline.note));
}
