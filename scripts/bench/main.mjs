// Measures the rows and prints them as a Markdown table. scripts/benchmark runs it.
// Usage: node main.mjs PROGRAM LOADERS_FOLDER ASSETS_FOLDER FILTER ROUNDS
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { measure } from './measure.mjs';
import { chooseSubject, makeRows } from './rows.mjs';

/** @typedef {import('./measure.mjs').Cost} Cost */

/** @param {number} number */
const figure = (number) => String(Number(number.toPrecision(3)));

/** @param {Cost} cost */
const describe = (cost) => `${figure(cost.seconds * 1000)} ms, ${figure(cost.mebibytes)} MiB`;

/**
 * @param {import('./rows.mjs').Row} row
 * @param {Cost} ours
 * @param {Cost} theirs
 */
function cells(row, ours, theirs) {
  const time = ours.seconds / theirs.seconds;
  const memory = ours.mebibytes / theirs.mebibytes;
  /** @type {(what: string, value: number, limit?: number) => string[]} */
  const verdict = (what, value, limit) =>
    limit ? [`${what} ≤ ${figure(limit)}: ${value <= limit ? 'met' : '**missed**'}`] : [];
  const targets = [
    ...verdict('time', time, row.time),
    ...verdict('memory', memory, row.memory),
    ...verdict('MiB', ours.mebibytes, row.mebibytes),
  ];
  return [row.name, describe(ours), row.against, describe(theirs), figure(time), figure(memory),
    targets.join('; ')];
}

const [program, loaders, assets, filter, rounds] = process.argv.slice(2);
if (!(Number(rounds) >= 1)) throw new Error(`ROUNDS is "${rounds}", and must be 1 or more`);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'trailbake-benchmark-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));

/** @param {import('./rows.mjs').Row} row */
const title = (row) => `${row.name} / ${row.against}`;
const all = makeRows({ program, loaders, assets, folder });
const rows = all.filter((row) => new RegExp(filter, 'i').test(title(row)));
if (rows.length === 0) {
  console.error(`No row matches "${filter}". The rows are:\n${all.map(title).join('\n')}`);
  process.exit(2);
}

const jobs = [...new Set(rows.flatMap((row) => [row.ours, row.theirs]))];
const costs = measure(jobs, Number(rounds), folder);
const header = ['Job', 'trailbake', 'Against', 'Its cost', 'Time ratio', 'Memory ratio', 'Target'];
const table = [
  header,
  header.map(() => '---'),
  ...rows.map((row) => cells(row, costs[jobs.indexOf(row.ours)], costs[jobs.indexOf(row.theirs)])),
];
console.log(table.map((line) => `| ${line.join(' | ')} |`).join('\n'));
console.log(`\n${chooseSubject(assets).note}`);
console.log(`Median wall time and peak memory of the whole process; rounds: ${rounds}.`);
console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores.`);
