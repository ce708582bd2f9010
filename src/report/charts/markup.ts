import { printable } from '../../base/printable.ts';

/** An SVG or HTML element. A string among its children is always text. */
export interface MarkupNode {
  tag: string;
  attributes: Record<string, string | number>;
  children: (MarkupNode | string)[];
}

export type Child = MarkupNode | string | false | undefined | readonly Child[];

export function element(tag: string, attributes: MarkupNode['attributes'] = {}, ...children: Child[]): MarkupNode {
  const present = (children as unknown[]).flat(Number.POSITIVE_INFINITY).filter(Boolean) as MarkupNode['children'];
  const rounded = Object.entries(attributes).map(([name, value]) => [
    name,
    typeof value === 'number' ? Math.round(value * 100) / 100 : value,
  ]);
  return { tag, attributes: Object.fromEntries(rounded), children: present };
}

export function markupText(node: MarkupNode | string): string {
  if (typeof node === 'string') return escaped(node);
  const attributes = Object.entries(node.attributes).map(([name, value]) => ` ${name}="${escaped(String(value))}"`);
  return `<${node.tag}${attributes.join('')}>${node.children.map(markupText).join('')}</${node.tag}>`;
}

/** XML allows no control character, lone surrogate or noncharacter, even as an entity. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
