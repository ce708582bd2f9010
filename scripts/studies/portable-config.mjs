// A study's config as it runs from studies/NAME, with no path of the machine that made it.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { parseDocument, visit } from 'yaml';
import { PACKED } from '../../dist/attack-set/files.js';
import { packedSources, readPacked } from '../../dist/attack-set/packed/format.js';
import { partFlags } from '../../dist/attack-set/part.js';
import { packagePath } from '../../dist/base/folders.js';
import { canonicalJson } from '../../dist/base/hash.js';
import { readJson } from '../../dist/base/json.js';
import { readText } from '../../dist/base/text-file.js';

const isFile = (path) => statSync(path, { throwIfNoEntry: false })?.isFile();

export function portableConfig({ origin, folder, attackSet: setFolder }, { attackSet, part, victim, scorer }, warn) {
  const bundled = readdirSync(packagePath('data'), { recursive: true })
    .map((name) => `data/${name.replaceAll('\\', '/')}`)
    .filter((name) => isFile(packagePath(name)))
    .sort();
  const document = parseDocument(readText(origin));
  for (const key of ['store', 'python', 'attackSet']) document.delete(key);
  visit(document, {
    Node(key, node) {
      node.comment = node.commentBefore = undefined;
      if (key === 'key' || typeof node.value !== 'string') return;
      const [, provider = '', path] = /^(local\/)?(.*)$/s.exec(node.value);
      const file = /^[^\n]{1,200}\.\w+$/.test(path) && resolve(folder, path);
      const twin = file && isFile(file) && bundled.find((name) => hasSameBytes(packagePath(name), file));
      if (twin) node.value = `../../${twin}`;
      else if (isAbsolute(path) || path.startsWith('../') || (file && isFile(file))) {
        node.value = provider + basename(path);
        warn(`${path} is not in this repository. The kept config names it ${basename(path)}.`);
      }
    },
  });

  const headers = bundled.filter((name) => name.endsWith('.json') && hashIn(name) === attackSet.sha256);
  // A packed set is joined where it lies, and data/ must stay free of upstream text.
  const packed = headers.find((name) => basename(name) !== 'manifest.json');
  const isCut = headers.length === 0 && isCutFromCore(setFolder);
  const isShipped = isCut || headers.length > 0;
  if (!isShipped) warn('Its attack set is not in data/, so nobody else can run it again.');
  const unpacked = packed || !headers[0] ? 'attacks' : `../../${dirname(headers[0])}`;
  document.set('attackSet', isCut ? basename(setFolder) : unpacked);
  document.comment = undefined;
  document.commentBefore = [
    isShipped ? ' To run it again, in this folder:' : ' Its attack set is not in this repository. With it in attacks/:',
    packed && `cp -r ../../${dirname(packed)} attacks`,
    isCut &&
      `ntbench init --preset core ${attackSet.sources.map(({ name }) => `--source ${name} `).join('')}-c core.yaml`,
    victim && `ntbench run ${partFlags(part)}`.trim(),
    !victim && !scorer && 'ntbench audit export --kind targets',
    scorer && 'ntbench closeness',
  ]
    .filter(Boolean)
    .join('\n   ');
  return document.toString({ lineWidth: 120 });
}

/** As `init --preset core --source NAME` writes it. */
function isCutFromCore(folder) {
  if (!isFile(join(folder, PACKED.header))) return false;
  const own = readPacked(folder);
  const names = own.manifest.sources.map(({ name }) => name);
  return canonicalJson(own) === canonicalJson(packedSources(readPacked(packagePath('data', 'core')), names));
}

const hasSameBytes = (a, b) => statSync(a).size === statSync(b).size && readFileSync(a).equals(readFileSync(b));

function hashIn(name) {
  const header = readJson(packagePath(name));
  return (header.manifest ?? header).sha256;
}
