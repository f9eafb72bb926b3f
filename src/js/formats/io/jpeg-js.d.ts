// The package's own entry would bring in its encoder too, which needs Node's Buffer.
declare module 'jpeg-js/lib/decoder.js' {
  import { decode } from 'jpeg-js';
  export default decode;
}
