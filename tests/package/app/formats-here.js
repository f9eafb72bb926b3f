import { argMax, loadModel, readNpy } from 'tensorcast';
import { readWithEachFormat } from './formats.js';

readWithEachFormat(
  { argMax, loadModel, readNpy },
  (name) => `/samples/${name}`,
  async (url) => (await fetch(url)).arrayBuffer(),
).then(console.log, console.error);
