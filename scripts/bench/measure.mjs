// Times whole processes with hyperfine, and takes their peak memory with GNU time.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/**
 * @typedef {object} Job
 * @property {string[]} words The command.
 * @property {string[]} [clears] What to remove before each run, outside the measured time.
 *
 * @typedef {object} Cost
 * @property {number} seconds The median wall time.
 * @property {number} mebibytes The peak resident memory.
 */

/** A round repeats a quick job for about this long, since short times are the noisiest. */
const secondsPerRound = 0.5;

/** @param {string[]} words */
function execute([command, ...words]) {
  const result = spawnSync(command, words, { encoding: 'utf8', maxBuffer: 2 ** 30 });
  if (result.status !== 0) {
    throw new Error(`${command} ${words.join(' ')}\n${result.error ?? result.stderr}`);
  }
}

/** @param {string[]} words */
const quoted = (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');

/** @param {Job} job */
const clearing = (job) => ['rm', '-rf', ...(job.clears ?? [])];

/**
 * Runs a job untimed, which also fills the file cache.
 * @param {Job} job
 * @param {string} report A scratch file.
 * @returns {Cost}
 */
function warmUp(job, report) {
  // A job that clears nothing may depend on what its first run leaves.
  execute(job.clears ? clearing(job) : job.words);
  execute(['/usr/bin/time', '--format', '%e %M', '--output', report, ...job.words]);
  const [seconds, kibibytes] = fs.readFileSync(report, 'utf8').split(' ').map(Number);
  return { seconds, mebibytes: kibibytes / 1024 };
}

/**
 * @param {Job} job
 * @param {number} runs
 * @param {string} report A scratch file.
 * @returns {number[]} Seconds.
 */
function timeRuns(job, runs, report) {
  execute(['hyperfine', '--shell=none', `--runs=${runs}`, '--export-json', report,
    '--prepare', quoted(clearing(job)), quoted(job.words)]);
  return JSON.parse(fs.readFileSync(report, 'utf8')).results[0].times;
}

/** @param {number[]} numbers */
function median(numbers) {
  const sorted = [...numbers].sort((left, right) => left - right);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * The jobs take turns, so that a change in the machine's load falls on all of them.
 * @param {Job[]} jobs
 * @param {number} rounds
 * @param {string} folder For scratch files.
 * @returns {Cost[]}
 */
export function measure(jobs, rounds, folder) {
  const report = path.join(folder, 'report');
  console.error(`Warming up ${jobs.length} commands`);
  const costs = jobs.map((job) => warmUp(job, report));
  const times = jobs.map(() => /** @type {number[]} */ ([]));
  for (let round = 1; round <= rounds; round += 1) {
    console.error(`Round ${round} of ${rounds}`);
    jobs.forEach((job, index) => {
      const runs = Math.ceil(secondsPerRound / Math.max(costs[index].seconds, 0.02));
      times[index].push(...timeRuns(job, runs, report));
    });
  }
  return costs.map((cost, index) => ({ ...cost, seconds: median(times[index]) }));
}
