export const languages = ['csharp', 'java', 'python', 'javascript'] as const;
export type Language = (typeof languages)[number];

const signs: Record<Language, RegExp> = {
  csharp: /^[ \t]*(?:using [A-Z][\w.]*;|namespace [A-Z])/m,
  java: /^[ \t]*(?:package|import(?: static)?) [\w.*]+;/m,
  python: /^[ \t]*(?:def \w+\(|from [\w.]+ import |import [\w.]+\r?$)/m,
  javascript: /^[ \t]*(?:(?:const|let) \w+ =|function \w+\(|import .* from ['"]|export )/m,
};

export function languageOf(code: string): Language | undefined {
  return languages.find((language) => signs[language].test(code));
}

export function commentMarkOf(code: string): string {
  const language = languageOf(code);
  return language === 'python' || (!language && /^[ \t]*#[ !]/m.test(code)) ? '#' : '//';
}
