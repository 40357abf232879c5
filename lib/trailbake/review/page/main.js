// The controls of the page. It draws only while something changes.

import { readPageData } from './data.js';
import { loadModel, Stage } from './stage.js';

/**
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 * @returns {Type}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

const data = readPageData();
const canvas = element('stage', HTMLCanvasElement);
const clip = element('clip', HTMLSelectElement);
const play = element('play', HTMLButtonElement);
const scrub = element('scrub', HTMLInputElement);
const speed = element('speed', HTMLSelectElement);
const wireframe = element('wireframe', HTMLInputElement);

function fillPage() {
  document.title = element('title', HTMLElement).textContent = data.title;
  const metadata = element('metadata', HTMLElement);
  const details = element('details', HTMLInputElement);
  metadata.textContent = data.metadata;
  details.addEventListener('change', () => (metadata.hidden = !details.checked));
  for (const shot of data.shots) {
    clip.add(new Option(shot.name));
  }
  wireframe.checked = data.wireframe;
  element('transport', HTMLElement).hidden = data.shots[0].animation === null;
}

/** @param {import('three/addons/loaders/GLTFLoader.js').GLTF} model */
function run(model) {
  let shot = data.shots[0];
  let time = 0;
  let playing = !data.paused;
  let stale = true;
  let lastFrame = performance.now();
  const redraw = () => (stale = true);
  const stage = new Stage(canvas, model, redraw);

  function chooseClip() {
    shot = data.shots[clip.selectedIndex];
    time = Math.min(shot.time, shot.duration);
    scrub.max = String(shot.duration);
    stage.show(shot);
    redraw();
  }

  function togglePlay() {
    playing = !playing;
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
      stage.draw(time, wireframe.checked);
      scrub.valueAsNumber = time;
      play.textContent = playing ? 'Pause' : 'Play';
      element('clock', HTMLElement).textContent =
        `${time.toFixed(3)} / ${shot.duration.toFixed(3)} s`;
    }
    requestAnimationFrame(frame);
  }

  clip.addEventListener('change', chooseClip);
  play.addEventListener('click', togglePlay);
  wireframe.addEventListener('change', redraw);
  scrub.addEventListener('input', () => {
    time = scrub.valueAsNumber;
    playing = false;
    redraw();
  });
  window.addEventListener('keydown', (event) => {
    // On any other control, the space bar has its own meaning.
    if (event.code === 'Space' && (event.target === document.body || event.target === scrub)) {
      togglePlay();
    }
  });
  new ResizeObserver(redraw).observe(canvas);
  chooseClip();
  frame();
}

fillPage();
loadModel(data.glb)
  .then(run)
  .catch((error) => {
    const problem = element('problem', HTMLElement);
    problem.textContent = `Cannot show the file: ${error instanceof Error ? error.message : error}`;
    problem.hidden = false;
  });
