// Every warning about the file. Each leads to its node or tensor.
import { limited, warningNote } from '../panel/parts.js';
import { h } from '../ui/dom.js';
/** @import { Tab } from '../app/plugins.js' */

/** @type {Tab} */
export const warningsTab = {
  label: 'Warnings',
  icon: 'warning',
  key: 'W',
  width: 380,
  applies: (view) => view.summary.warnings.length > 0,
  count: (view) => view.summary.warnings.length,
  create: (view) =>
    h(
      'div.warnings',
      limited(view.summary.warnings, (warning) => warningNote(warning, view), 200),
    ),
};
