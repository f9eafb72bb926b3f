// A digit is 8 × 8 values from 0 to 16, written as 64 characters in base 17 so that a link can hold it.

export const SIDE = 8;
export const DARKEST = 16;

/** The first test image of each digit; samples/README.md has the credit. */
export const EXAMPLE_DIGITS = [
  '00dggg8002gd841007g100000bfc500005ggg3000006g200003f900000be0000',
  '000a9000003fd50000dd1d0000g70g0000gb3f0000e7gc00009df600000da000',
  '02dfa4000054df200000bg400000gc000000db0000008d000168ec0002ceb100',
  '007db10006ece90005e3a900008fe200001eg60000993f4000c51b80007gg910',
  '005eb00000fgf00000a8g1000006e000000c9000001g3000008gcb00007gc700',
  '0009fc0000477e0000000d300498ad1004gfgg600000e3000009c000000b7000',
  '0009d000003f6c0001c85e0006e0c7000e62g9500gddgf401fggc200033d4000',
  '005f500000cbd80000b9ag00003fgg1000000e6000000d8000630e60002dgf30',
  '0000ed100005gg20000egc0001aggc0003ceg9000005gf000004ge000001dg10',
  '0087000000bc000000f9000007gg940005gebg5002gg0c8000ff1f60007egd10',
];

export const isDigit = (text: string): boolean => /^[0-9a-g]{64}$/.test(text);
export const pixelsOf = (digit: string): number[] => Array.from(digit, (pixel) => Number.parseInt(pixel, DARKEST + 1));
export const digitOf = (pixels: number[]): string => pixels.map((pixel) => pixel.toString(DARKEST + 1)).join('');
