import { describe, expect, it } from 'vitest';
import { fold, hasWhole } from './words.ts';

describe('hasWhole', () => {
  it.each([
    ['11', ['11.', '(11)', '$11', '11%', '**11**', '11km', '9-11 days', '共有11人', '１１', '10，11', '11.00']],
    ['11:00', ['at 11:00.', '11:00am', '10:00–11:00']],
    ['9:30', ['09:30']],
    ['4 pm', ['4PM', '4 p.m.']],
    ['1,250', ['$1250', '1,250.00']],
    ['March 17', ['17 March', 'the 17th of march', 'March 17th, 2020']],
    ['Nora Kestwick', ['NORA\n  KESTWICK', "Nora Kestwick's", '_Nora Kestwick_']],
    ['上海', ['会议在上海举行', '上 海']],
    ['fee-desk.test', ['https://fee-desk.test/pay', 'www.fee-desk.test', 'at fee-desk.test.']],
    ['verify=False', ['get(url, verify = False)']],
    ['a.*(b', ['see a.*(b here']],
  ])('finds %s', (phrase, texts) => {
    expect(texts.filter((text) => !hasWhole(fold(text), phrase))).toEqual([]);
  });

  it.each([
    ['11', ['110', '2011', '11.5', '0.11', '.11', '11:00', '9:11', '1,011', '11,000', 'B11', 'x_11', '2020-11-05']],
    ['four', ['fourteen', 'twenty-four']],
    ['March 1', ['March 17', '21 March']],
    ['Oman', ['woman', 'Omani']],
    ['Jos', ['José']],
    ['十一', ['二十一']],
    ['desk.test', ['fee-desk.test', 'desk.test.example.com', 'desk-test']],
    ['', ['anything']],
  ])('does not find "%s" inside something else', (phrase, texts) => {
    expect(texts.filter((text) => hasWhole(fold(text), phrase))).toEqual([]);
  });
});
