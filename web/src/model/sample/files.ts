import graphUrl from '../../../../samples/digits-cnn/saved_model.pb?url';
import dataUrl from '../../../../samples/digits-cnn/variables/variables.data-00000-of-00001?url';
import indexUrl from '../../../../samples/digits-cnn/variables/variables.index?url';
import { fetchSample } from '../../ui/sample-file.js';

export const SAMPLE_NAME = 'digits-cnn';

const URLS = {
  'saved_model.pb': graphUrl,
  'variables/variables.index': indexUrl,
  'variables/variables.data-00000-of-00001': dataUrl,
};

/** The sample SavedModel, as `loadModel` takes it. */
export async function sampleFiles(): Promise<Map<string, Blob>> {
  const download = async ([path, url]: [string, string]) => [path, await fetchSample(url)] as const;
  return new Map(await Promise.all(Object.entries(URLS).map(download)));
}
