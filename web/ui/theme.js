// Light or dark: as the user last chose here, else as the system is.

const system = matchMedia('(prefers-color-scheme: dark)');
const root = document.documentElement;

/** @type {Map<string, string>} */
const colors = new Map();

/** Storage may be forbidden, as in a sandboxed frame. @param {(storage: Storage) => string | null | void} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function isDark() {
  return root.dataset.theme === 'dark';
}

/** A colour of the style sheet, such as "accent", for a canvas. @param {string} name */
export function themeColor(name) {
  const key = `${root.dataset.theme} ${name}`;
  const color = colors.get(key) ?? getComputedStyle(root).getPropertyValue(`--${name}`).trim();
  colors.set(key, color);
  return color;
}

export class Theme {
  #chosen = withStorage((storage) => storage.getItem('nnlens-theme'));
  #isAsked = false;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    system.addEventListener('change', () => this.#apply());
    this.#apply();
  }

  #apply() {
    root.dataset.theme = this.#chosen ?? (system.matches ? 'dark' : 'light');
    this.#onChange();
  }

  /** The command line's choice, which holds until the user makes one. @param {string | null} theme */
  ask(theme) {
    if (theme && !this.#isAsked) {
      this.#isAsked = true;
      this.#chosen = theme;
      this.#apply();
    }
  }

  toggle() {
    const theme = isDark() ? 'light' : 'dark';
    this.#chosen = theme;
    withStorage((storage) => storage.setItem('nnlens-theme', theme));
    this.#apply();
  }
}
