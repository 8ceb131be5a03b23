// The values of tensors: their panel, their table, and badges on nodes with NaN or Inf.
import { tensorSection, weightPreview } from './panel.js';
import { startSurvey } from './survey.js';
import { tensorsTab } from './table.js';
/** @import { Plugin } from '../app/plugins.js' */

/** @type {Plugin} */
export const tensorPlugin = { tabs: [tensorsTab], start: startSurvey, tensorSection, weightPreview };
