// The parts of the page that are text: messages, clips, figures and the list of meshes.
import { element } from './data.js';

/** @import { Effect, PageData, Shot } from './data.js' */

/**
 * Covers the picture with a message, or with none uncovers it.
 * @param {'status' | 'problem'} id
 * @param {string} text
 */
export function announce(id, text) {
  for (const each of ['status', 'problem']) {
    Object.assign(element(each, HTMLElement), { textContent: each === id ? text : '', hidden: each !== id || !text });
  }
}

/** @param {Shot[]} shots */
function fillClips(shots) {
  const select = element('clip', HTMLSelectElement);
  const groups = ['With an effect', 'No effect baked'].map((label) =>
    Object.assign(document.createElement('optgroup'), { label }));
  const isMixed = new Set(shots.map(({ effects }) => effects.length > 0)).size > 1;
  shots.forEach(({ name, effects }, index) => {
    const option = Object.assign(new Option(name), { selected: index === 0 });
    option.dataset.index = String(index);
    (isMixed ? groups[effects.length > 0 ? 0 : 1] : select).append(option);
  });
  select.append(...groups.filter((group) => group.hasChildNodes()));
}

/** @param {PageData} data */
export function fillPage(data) {
  const title = element('title', HTMLElement);
  document.title = title.textContent = title.title = data.title;
  element('metadata', HTMLElement).textContent = data.metadata;
  Object.assign(element('notes', HTMLElement), {
    textContent: data.notes.map((note) => `Note: ${note}`).join('\n'),
    hidden: data.notes.length === 0,
  });
  for (const [box, panel] of [['details', 'metadata'], ['scene', 'settings']]) {
    const input = element(box, HTMLInputElement);
    input.addEventListener('change', () => {
      element(panel, HTMLElement).hidden = !input.checked;
      element(panel, HTMLElement).scrollIntoView({ block: 'start' });
    });
  }
  fillClips(data.shots);
  const speed = element('speed', HTMLSelectElement);
  if (![...speed.options].some(({ value }) => Number(value) === data.speed)) {
    speed.add(new Option(String(data.speed)));
  }
  speed.value = String(data.speed);
  if (data.background) {
    const digits = data.background.slice(0, 3).map((part) => Math.round(part * 255).toString(16).padStart(2, '0'));
    element('background', HTMLInputElement).value = `#${digits.join('')}`;
  }
  element('wireframe', HTMLInputElement).checked = data.wireframe;
  element('sweeps', HTMLElement).hidden = !data.plays;
  element('transport', HTMLElement).hidden = data.shots[0].animation === null;
}

/** @param {Effect} effect */
function describe({ name, counts, error }) {
  const figures = ['triangles', 'joints', 'targets'].filter((what) => counts[what])
    .map((what) => `${counts[what]}\u00a0${what}`);
  if (error !== null) {
    figures.push(`error\u00a0${(error * 1000).toFixed(1)}\u00a0mm`);
  }
  return `${name}: ${figures.join(', ')}`;
}

/**
 * Shows a clip's figures, and its windows on the scrubber.
 * @param {Shot} shot
 */
export function describeShot({ effects, duration }) {
  element('summary', HTMLElement).textContent = effects.map(describe).join('; ') || 'No effect was baked for this clip.';
  const marks = effects.flatMap(({ windows }) => windows).map(([from, to]) => {
    const mark = document.createElement('span');
    mark.title = `Window ${from.toFixed(3)} to ${to.toFixed(3)} s`;
    Object.assign(mark.style, { left: `${(100 * from) / duration}%`, width: `${(100 * (to - from)) / duration}%` });
    return mark;
  });
  element('windows', HTMLElement).replaceChildren(...marks);
}

/**
 * Gives each mesh a switch.
 * @param {string[]} names
 * @param {string[]} hidden
 * @param {(name: string, shown: boolean) => void} show
 */
export function listMeshes(names, hidden, show) {
  for (const name of names) {
    const box = Object.assign(document.createElement('input'), { type: 'checkbox', checked: !hidden.includes(name) });
    box.addEventListener('change', () => show(name, box.checked));
    show(name, box.checked);
    element('meshes', HTMLElement).appendChild(document.createElement('label')).append(box, name || '(unnamed)');
  }
}
