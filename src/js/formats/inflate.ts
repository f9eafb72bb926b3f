// In dist/modules, each file that imports fflate has its own copy, which builds its own tables. So readers share this one.
export { inflateSync } from 'fflate';
