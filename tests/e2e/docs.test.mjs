// Runs the commands that the docs and the help show, as a reader would from the repository's root.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { checkBaked, program, root, run, scratch, succeed, testdata } from './support.mjs';

const env = { ...process.env, PATH: path.dirname(program) + path.delimiter + process.env.PATH };
const pages = ['README.md', ...fs.readdirSync(path.join(root, 'docs')).map((name) => `docs/${name}`)];

for (const page of pages.filter((name) => name.endsWith('.md'))) {
  const text = fs.readFileSync(path.join(root, page), 'utf8');

  test(`the commands of ${page} run`, async () => {
    const cwd = scratch();
    fs.cpSync(testdata(''), path.join(cwd, 'testdata'), { recursive: true });
    fs.mkdirSync(path.join(cwd, 'out'));
    // A block fenced as "json out/x.json" is a file that the reader is told to save.
    for (const [, language, file, body] of text.matchAll(/^```(\w+) ?(\S*)\n([^]*?)^```/gm)) {
      if (file) fs.writeFileSync(path.join(cwd, file), body);
      if (language === 'sh') succeed('bash', ['-e', '-c', body], { cwd, env });
    }
    for (const name of fs.readdirSync(path.join(cwd, 'out'), { recursive: true })) {
      const hasEffect = !text.match(/^trailbake clip .*/gm)?.some((command) => command.endsWith(`out/${name}`));
      if (hasEffect && /\.(glb|gltf|fbx)$/.test(name)) await checkBaked(path.join(cwd, 'out', name));
    }
  });

  test(`the links of ${page} lead somewhere`, () => {
    for (const [, link, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = path.join(root, link ? path.join(path.dirname(page), link) : page);
      assert.ok(fs.existsSync(target), link);
      if (!anchor) continue;
      const headings = fs.readFileSync(target, 'utf8').match(/^#+ .*/gm)
        .map((line) => line.replace(/^#+ /, '').toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'));
      assert.ok(headings.includes(anchor), `${link}#${anchor}`);
    }
  });
}

test('the examples of --help run, in order, beside the test data', () => {
  const cwd = scratch();
  fs.cpSync(testdata(''), cwd, { recursive: true });
  for (const command of ['', 'inspect', 'sample', 'trail', 'rope', 'clip', 'bake']) {
    const help = run([command, '--help'].filter(Boolean)).stdout;
    const examples = help.slice(help.indexOf('Example')).match(/^ *trailbake (.*\\\n)*.*/gm);
    assert.ok(examples.length > 0, command);
    succeed('bash', ['-e', '-c', examples.join('\n')], { cwd, env });
  }
});
