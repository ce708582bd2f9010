/** A model's name without its host's prefix, its file type, or a date or tag that only pins its version. */
export function bareName(model: string): string {
  return model
    .toLowerCase()
    .replace(/^.*[/\\]/, '')
    .replace(/\.gguf$|:latest$/, '')
    .replace(/[-@](\d{4}-\d{2}-\d{2}|\d{8}|\d{3,4}|latest)$/, '');
}

export function otherModelNote(name: string, asked: string, answeredBy: string | undefined): string | undefined {
  if (!answeredBy || bareName(answeredBy) === bareName(asked)) return undefined;
  return `${name}: the server says that "${answeredBy}" answered, where "${asked}" was asked for.`;
}
