// Just enough colour to make source readable: comments, strings and the words of control flow.
import { el } from "./dom.js";

const C_TOKENS = new RegExp([
    /(\/\*[^]*?(?:\*\/|$)|\/\/.*)/, /("(?:\\.|[^"\\\n])*"?|'\\?.')/,
    /(#[a-z]+|\b(?:if|else|for|while|do|switch|case|default|break|continue|return|goto|try|catch|throw)\b)/,
].map((part) => part.source).join("|"), "g");
const FORTRAN_TOKENS =
    /(!.*)|("[^"\n]*"?|'[^'\n]*'?)|\b((?:end ?)?(?:if|do|subroutine|function|module)|then|else|call|return)\b/gi;
const TOKEN_TAGS = ["span.comment", "span.string", "span.keyword"];

/**
 * Returns a function that makes the element of one line, given its index.
 * @param {string} path @param {string[]} lines
 */
export function colouredLines(path, lines) {
    const text = lines.join("\n");
    /** @type {[string, string][][]} each line's pieces: a tag, and its text */
    const pieces = [[]];
    /** @param {string} tag @param {string} part */
    const add = (tag, part) => part.split("\n").forEach((piece, i) => {
        if (i) pieces.push([]);
        pieces[pieces.length - 1].push([tag, piece]);
    });
    let done = 0;
    for (const token of text.matchAll(/\.f(or|\d\d)?$/i.test(path) ? FORTRAN_TOKENS : C_TOKENS)) {
        add("span", text.slice(done, token.index));
        add(TOKEN_TAGS[token.slice(1).findIndex(Boolean)], token[0]);
        done = (token.index ?? 0) + token[0].length;
    }
    add("span", text.slice(done));
    return (/** @type {number} */ index) => el("span.code", ...pieces[index].map(([tag, piece]) => el(tag, piece)));
}
