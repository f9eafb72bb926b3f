// The names of a model's classes, from a file that lists them.

const MAX_BYTES = 5_000_000;

export const isLabelsFile = (path: string): boolean =>
  /(label|class|synset|categor)[^/]*\.(txt|csv|json)$|\.names$/i.test(path);

function fromJson(json: unknown): string[] {
  const listed =
    (json as { labels?: unknown; id2label?: unknown }).labels ?? (json as { id2label?: unknown }).id2label ?? json;
  const labels: string[] = [];
  // Keras's index of ImageNet has an id and a name for each class.
  for (const [index, name] of Object.entries(listed as object))
    if (/^\d{1,6}$/.test(index)) labels[Number(index)] = String([name].flat().at(-1));
  return labels;
}

/** A name on each line, perhaps after its index or in the last column of a table; or JSON, as a list or by index. */
export async function readLabels(file: Blob): Promise<string[]> {
  if (file.size > MAX_BYTES) throw new Error('the file is too large to be a list of names.');
  const text = (await file.text()).trimEnd();
  const lines = text.split(/\r?\n/).slice(Number(/^index,/i.test(text)));
  const numbered = lines.map((line) => /^\s*(\d{1,6})(?:,\/[^,]*,|[\s,:]+)"?(.+?)"?$/.exec(line));
  const byIndex = numbered.every(Boolean) && Object.fromEntries(numbered.map((match) => match?.slice(1) ?? []));
  const labels = /^\s*[[{]/.test(text)
    ? fromJson(JSON.parse(text))
    : byIndex
      ? fromJson(byIndex)
      : lines.map((line) => line.trim());
  if (!labels.some(Boolean)) throw new Error('the file names no class.');
  return labels;
}
