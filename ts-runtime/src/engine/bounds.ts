/** The keywords `earliest` and `latest`, which bound a date, a time or a date-time. */

import type { Value } from "../ir/values.js";
import { instant } from "./dates.js";
import { formatNamed, type Keyword, type Keywords } from "./keywords.js";
import { ENGLISH } from "./wording/locales.js";
import { inLocale } from "./wording/translation.js";

function timeBound(isWithin: (value: Value, limit: Value) => boolean): Keyword {
  return {
    appliesTo: "string",
    compile(limit, { format }, formats) {
      const isOfFormat = formatNamed(format, formats).holds;
      // Dates and times sort as text. Date-times do not, since their offsets may differ.
      const comparable = format === "date-time" ? instant : String;
      // Text that is not of the format passes here, since the keyword `format` reports it.
      return (text) => !isOfFormat(text) || isWithin(comparable(text), comparable(limit));
    },
    reword: (issue) => inLocale(issue, ENGLISH), // The limit's month is written as a word.
  };
}

export const TIME_BOUNDS: Keywords = {
  earliest: /* @__PURE__ */ timeBound((value, limit) => value >= limit),
  latest: /* @__PURE__ */ timeBound((value, limit) => value <= limit),
};
