declare module '#threaded-core' {
  export default function createCore(module: object): unknown;
}
