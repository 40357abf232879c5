// The controls of the page. It draws only while something changes.
import { element, readPageData } from './data.js';
import { announce, describeShot, fillPage, listMeshes } from './panels.js';
import { loadModel, Stage } from './stage.js';

const data = readPageData();
const canvas = element('stage', HTMLCanvasElement);
const background = element('background', HTMLInputElement);
const clip = element('clip', HTMLSelectElement);
const follow = element('follow', HTMLInputElement);
const play = element('play', HTMLButtonElement);
const scrub = element('scrub', HTMLInputElement);
const speed = element('speed', HTMLSelectElement);
const sweep = element('sweep', HTMLInputElement);
const wireframe = element('wireframe', HTMLInputElement);

/** @param {import('three/addons/loaders/GLTFLoader.js').GLTF} model */
function run(model) {
  let shot = data.shots[0];
  let time = 0;
  let playing = !data.paused;
  let stale = true;
  let lastFrame = performance.now();
  const redraw = () => (stale = true);
  const stage = new Stage(canvas, model, redraw, data.plays ? JSON.parse(data.metadata) : null);

  function resetView() {
    stage.show(shot, follow.checked);
    redraw();
  }

  function chooseClip() {
    shot = data.shots[Number(clip.selectedOptions[0].dataset.index)];
    time = Math.min(shot.time, shot.duration);
    scrub.max = String(shot.duration);
    // A character that travels would be small in a view of all its way.
    follow.checked = shot.whole.radius > 2.5 * shot.near.radius;
    describeShot(shot);
    resetView();
  }

  function togglePlay() {
    playing = !playing;
    redraw();
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    // On any other control, these keys have their own meaning.
    const isFree = event.target === document.body || event.target === canvas;
    if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    if (event.code === 'Space' && (isFree || event.target === scrub)) {
      if (!event.repeat) {
        togglePlay();
      }
    } else if (event.key.toLowerCase() === 'r' && event.target !== clip) {
      resetView();
    } else if (!isFree || !stage.viewer.press(event)) {
      return;
    }
    event.preventDefault();
    redraw();
  }

  function frame() {
    const now = performance.now();
    if (playing && shot.duration > 0) {
      time = (time + ((now - lastFrame) / 1000) * Number(speed.value)) % shot.duration;
      redraw();
    }
    lastFrame = now;
    if (stale) {
      stale = false;
      stage.draw(time, { wireframe: wireframe.checked, whole: sweep.checked, background: background.value });
      scrub.valueAsNumber = time;
      play.textContent = playing ? 'Pause' : 'Play';
      element('clock', HTMLElement).textContent = `${time.toFixed(3)} / ${shot.duration.toFixed(3)} s`;
    }
    requestAnimationFrame(frame);
  }

  clip.addEventListener('change', chooseClip);
  play.addEventListener('click', togglePlay);
  follow.addEventListener('change', resetView);
  element('reset', HTMLButtonElement).addEventListener('click', resetView);
  wireframe.addEventListener('change', redraw);
  sweep.addEventListener('change', redraw);
  background.addEventListener('input', redraw);
  for (const swatch of document.querySelectorAll('button[data-color]')) {
    swatch.addEventListener('click', () => {
      background.value = swatch.getAttribute('data-color') ?? '';
      redraw();
    });
  }
  scrub.addEventListener('input', () => {
    time = scrub.valueAsNumber;
    playing = false;
    redraw();
  });
  window.addEventListener('keydown', press);
  // A control that a pointer has worked hands the keys back. One that Tab has reached keeps them.
  let byPointer = false;
  window.addEventListener('pointerdown', () => (byPointer = true), true);
  window.addEventListener('keydown', () => (byPointer = false), true);
  for (const [type, selector] of [['click', 'button'], ['change', 'input, select']]) {
    window.addEventListener(type, ({ target }) => {
      if (byPointer && target instanceof Element && target.matches(selector)) {
        canvas.focus({ preventScroll: true });
      }
    });
  }
  canvas.addEventListener('webglcontextlost', () =>
    announce('problem', 'The browser took WebGL away. If the picture does not come back, reload the page.'));
  canvas.addEventListener('webglcontextrestored', () => {
    announce('problem', '');
    redraw();
  });
  new ResizeObserver(redraw).observe(canvas);
  listMeshes(stage.meshNames, data.hidden, (name, shown) => {
    stage.showMesh(name, shown);
    redraw();
  });
  chooseClip();
  frame();
  announce('status', '');
}

fillPage(data);
if (document.createElement('canvas').getContext('webgl2')) {
  loadModel(data.glb).then(run).catch((error) =>
    announce('problem', `Cannot show the file: ${error instanceof Error ? error.message : error}`));
} else {
  announce('problem', 'This page needs WebGL 2. Turn on graphics acceleration in the browser, '
    + 'or have trailbake preview write a .gif or a .png, which need none.');
}
