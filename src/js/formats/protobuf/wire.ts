// The one import of the library, so that dist/modules has one copy of it.
export { BinaryReader } from '@bufbuild/protobuf/wire';
