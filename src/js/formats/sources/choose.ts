import { quote } from '../../runtime/errors.js';
import type { Fail } from '../failure.js';
import { recognizeForeignName } from '../recognize.js';
import { baseName } from './folder.js';

const MOST_LISTED = 8;
/** What macOS adds to a zip, and what TensorFlow writes beside saved_model.pb. */
const BYSTANDERS = /(^|\/)(__MACOSX\/|\._|\.DS_Store$|fingerprint\.pb$|tfhub_module\.pb$|keras_metadata\.pb$)/;
const MAIN_FILES = [
  /(^|\/)saved_model\.pb$/,
  /(^|\/)model\.json$/,
  /\.pb$/i,
  /\.tflite$/i,
  /\.keras$/i,
  /\.json$/i,
  /\.(h5|hdf5)$/i,
  /\.(zip|tar|tar\.gz|tgz)$/i,
];

function listed(paths: readonly string[]): string {
  return paths.slice(0, MOST_LISTED).map(quote).join(', ') + (paths.length > MOST_LISTED ? ', …' : '');
}

/** The path of the main file, among all those of a folder, a zip or a drop. */
export function chooseMainFile(allPaths: readonly string[], fail: Fail): string {
  const paths = allPaths.filter((path) => !BYSTANDERS.test(path));
  if (paths.length === 1 && !recognizeForeignName(paths[0])) return paths[0];
  const hasShards = paths.some((path) => /\.bin$|shard\d+of\d+$/.test(path));
  for (const pattern of MAIN_FILES) {
    let matches = paths.filter((path) => pattern.test(path));
    // Models come with all kinds of other JSON files.
    if (pattern.test('.json')) matches = hasShards ? withoutBystanders(matches, paths) : [];
    const depth = (path: string): number => path.split('/').length;
    const least = matches.reduce((least, path) => Math.min(least, depth(path)), Number.POSITIVE_INFINITY);
    const outermost = matches.filter((path) => depth(path) === least);
    if (outermost.length > 1) fail(`it holds several models, so choose one: ${listed(outermost)}`);
    if (outermost.length === 1) return outermost[0];
  }
  // A text graph says more than the checkpoint beside it.
  const foreign = paths.find((path) => /\.pbtxt$/.test(path)) ?? paths.find(recognizeForeignName);
  if (foreign) fail(`${quote(foreign)} is ${recognizeForeignName(foreign)}`);
  const contents = paths.length > 0 ? `only ${listed(paths.map(baseName))}` : 'and nothing else';
  return fail(`it holds no saved_model.pb, model.json, .keras, .h5, .tflite or frozen .pb graph, ${contents}`);
}

/** The JSON files that have a .bin of the same name, if any do. */
function withoutBystanders(jsonPaths: string[], paths: readonly string[]): string[] {
  const all = new Set(paths);
  const paired = jsonPaths.filter((path) => all.has(path.replace(/json$/i, 'bin')));
  return paired.length > 0 ? paired : jsonPaths;
}
