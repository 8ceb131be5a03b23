// A button with a menu of commands.
import { fill, h, icon } from './dom.js';
/** @import { Command } from '../app/commands.js' */
/** @import { ICONS } from './dom.js' */

/** @param {string} keys such as "Ctrl+F" */
export function keyCaps(keys) {
  return h(
    'span.keys',
    keys.split(/\+(?=.)/).map((key) => h('kbd', key)),
  );
}

/**
 * @param {keyof typeof ICONS} iconName
 * @param {string} label
 * @param {() => (Command | string)[]} entries a string is a heading
 */
export function menuButton(iconName, label, entries) {
  const menu = h('div.menu.card', { role: 'menu', hidden: true });
  const button = h(
    'button.text-button',
    {
      'aria-haspopup': 'menu',
      'aria-expanded': false,
      'aria-label': label,
      onclick: () => setOpen(Boolean(menu.hidden)),
    },
    icon(iconName),
    h('span', label),
  );
  const items = () => [...menu.querySelectorAll('button')];

  /** @param {Command} command */
  function item({ label: text, keys, isOn, run }) {
    const onclick = () => {
      const position = items().indexOf(element);
      // A switch leaves the menu open, to try the next one.
      setOpen(Boolean(isOn));
      run();
      if (isOn) {
        const others = entries().filter((entry) => typeof entry !== 'string');
        items().forEach(
          (other, i) =>
            others[i].isOn && other.setAttribute('aria-checked', String(others[i].isOn())),
        );
      }
      (isOn ? items()[position] : button).focus();
    };
    const role = isOn ? 'menuitemcheckbox' : 'menuitem';
    const element = h(
      'button',
      { role, 'aria-checked': isOn?.(), onclick },
      icon('check'),
      h('span', text),
      keys && keyCaps(keys[0]),
    );
    return element;
  }

  /** @param {boolean} isOpen */
  function setOpen(isOpen) {
    if (isOpen && menu.hidden) {
      fill(
        menu,
        entries().map((entry) => (typeof entry === 'string' ? h('h3', entry) : item(entry))),
      );
    }
    menu.hidden = !isOpen;
    button.setAttribute('aria-expanded', String(isOpen));
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      setOpen(true);
      const position = items().findIndex((other) => other === document.activeElement);
      items()
        .at((position + step) % items().length)
        ?.focus();
    } else if (event.key === 'Escape' && !menu.hidden) {
      event.preventDefault();
      setOpen(false);
      button.focus();
    }
  }

  /** @param {EventTarget | null} target */
  const leaveFor = (target) => target instanceof Node && !holder.contains(target) && setOpen(false);
  /** @type {HTMLElement} */
  const holder = h(
    'div.menu-holder',
    { onkeydown, onfocusout: (event) => leaveFor(event.relatedTarget) },
    button,
    menu,
  );
  addEventListener('pointerdown', (event) => leaveFor(event.target));
  return holder;
}
