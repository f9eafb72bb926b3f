// The writing system of each character, from the engine's Unicode tables.
import type { Value } from '../../graph/dispatch/bind.js';
import { expectDType, type HostArray, hostOp } from '../host-op.js';

/** The ISO 15924 names in the order of ICU's UScriptCode, up to Unicode 13. A dash is one that no character has. */
const SCRIPTS = `Zyyy Zinh Arab Armn Beng Bopo Cher Copt Cyrl Dsrt Deva Ethi Geor Goth Grek Gujr Guru Hani Hang Hebr Hira
  Knda Kana Khmr Laoo Latn Mlym Mong Mymr Ogam Ital Orya Runr Sinh Syrc Taml Telu Thaa Thai Tibt Cans Yiii Tglg Hano Buhd
  Tagb Brai Cprt Limb Linb Osma Shaw Tale Ugar - Bugi Glag Khar Sylo Talu Tfng Xpeo Bali Batk - Brah Cham - - - - Egyp - -
  - Hmng Hung - Java Kali - - Lepc Lina Mand - Mero Nkoo Orkh Perm Phag Phnx Plrd - - - - - - Vaii - Xsux - - Cari - Lana
  Lyci Lydi Olck Rjng Saur Sgnw Sund - Mtei Armi Avst Cakm - Kthi Mani Phli Phlp - Prti Samr Tavt - - Bamu Lisu - Sarb Bass
  Dupl Elba Gran - - Mend Merc Narb Nbat Palm Sind Wara - - Mroo Nshu Shrd Sora Takr Tang - Hluw Khoj Tirh Aghb Mahj Ahom
  Hatr Modi Mult Pauc Sidd Adlm Bhks Marc Newa Osge - - - Gonm Soyo Zanb Dogr Gong Maka Medf Rohg Sogd Sogo Elym Hmnp Nand
  Wcho Chrs Diak Kits Yezi`;
const UNKNOWN = 103;

let patterns: (RegExp | undefined)[] | undefined;

function scriptOf(code: number): number {
  if (code < 0 || code > 0x10ffff) return -1;
  patterns ??= SCRIPTS.split(/\s+/).map((name) => (name === '-' ? undefined : new RegExp(`\\p{Script=${name}}`, 'u')));
  const character = String.fromCodePoint(code);
  const script = patterns.findIndex((pattern) => pattern?.test(character));
  return script < 0 ? UNKNOWN : script;
}

const scriptOp = /* @__PURE__ */ hostOp('unicodeScript', ([{ shape, data }]: HostArray<Int32Array>[]) => [
  { shape, data: data.map(scriptOf) },
]);

/** ICU's number for the script of each code point, or -1 for what is none. */
export const unicodeScript = (codes: Value): Value =>
  scriptOp([expectDType('the code points', codes, 'int32')], [['int32', codes.shape]])[0];
