// The words of the page, in the language of its `lang` attribute. They come from languages/CODE/web.toml.

import LANGUAGES from "../languages.js";

export const LANGUAGE = document.documentElement.lang;
export const WORDS = LANGUAGES[LANGUAGE];
export const ENGLISH_WORDS = LANGUAGES.en;

/** One of `WORDS`, with its {placeholders} filled. */
export const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);

export const number = (value, decimals = 0) =>
  value.toLocaleString(LANGUAGE, { minimumFractionDigits: decimals, maximumFractionDigits: decimals, useGrouping: false });
