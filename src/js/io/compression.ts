/**
 * fflate fills its tables as it loads, which would be a sixth of the time to import this package. The bundler turns
 * this `require` into a call that loads it at first use.
 */
export function compression(): typeof import('./flate.js') {
  return require('./flate.js');
}
