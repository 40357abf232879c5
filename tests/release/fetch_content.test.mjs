// This builds the library anew, so scripts/test-release runs it, and CI does not.
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { pathToFileURL } from 'node:url';
import { assertConsumerBakes, folder } from '../e2e/consumer.mjs';
import { root, succeed } from '../e2e/support.mjs';

// With no build type the library is not optimised, so this also compares Debug with Release.
test('an outside project bakes the same bytes through FetchContent', () => {
  const repository = path.join(folder, 'repository');
  for (const name of ['CMakeLists.txt', 'cli', 'lib', 'scripts']) {
    fs.cpSync(path.join(root, name), path.join(repository, name), { recursive: true });
  }
  const git = (...words) =>
    succeed('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...words], { cwd: repository });
  git('init', '--initial-branch=main');
  git('add', '.');
  git('commit', '--no-gpg-sign', '-m', 'Copy the working tree');
  assertConsumerBakes('fetched', [`-DTRAILBAKE_GIT=${pathToFileURL(repository)}`]);
});
