/** 0, 1, 2 and so on below `count`. */
export const countTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
