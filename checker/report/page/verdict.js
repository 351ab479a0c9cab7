// The top of the page: what was run, and what was found.

const rowNames = ['Right answers', 'No faults', 'Technique', 'Time'];
const rowMarks = {
  passed: '✓',
  failed: '✕',
  unchecked: '–'
};

function pageTitle() {
  return data.lesson ? `Lesson ${data.lesson.number}. ${data.lesson.title}` : baseName(data.file);
}

function outcome() {
  const found = data.findings.list.length + data.findings.left_out;
  if (data.lesson?.passed) return 'passes.';
  if (data.lesson?.rows.some((row) => row.status === 'failed')) return 'does not pass yet.';
  if (data.lesson) return 'could not be judged.';
  if (data.status === undefined) return 'did not run to its end.';
  const findings = found ? counted(found, 'finding') : 'no findings';
  return `ended with status ${data.status}, and ${findings}.`;
}

function verdictRows() {
  const row = ({status, summary}, i) => html(
      'li', {class: status},
      html('b', {}, `${rowMarks[status]} ${rowNames[i]}${status === 'failed' ? ': fails' : ''}`),
      summary);
  return data.lesson && html('ul', {class: 'rows'}, data.lesson.rows.map(row));
}

// A line that begins with a space is code, or a row of a table.
function mixedText(text) {
  return text.split(/(?<=\n)/).map((line) => line.startsWith(' ') ? html('code', {}, line) : line);
}

// A note is shaped as a finding is, but fails nothing.
const isNote = (finding) => data.notes.list.includes(finding);
const cardClass = (finding) => isNote(finding) ? 'finding note' : 'finding';
const cardTitle = (finding) =>
    isNote(finding) ? `Note: ${finding.title}` : capitalised(finding.title);

function findingCard(finding) {
  const size = finding.size === undefined ?
      '' :
      `, first seen at ${finding.shape ?? `n = ${grouped(finding.size)}`}`;
  const places = [...groupBy(finding.places, placeName).values()];
  const quote = ([place]) => html(
      'div', {}, html('a', {href: '#' + lineId(place)}, lineName(place)), ' ',
      html('code', {}, place.text), places.length > 1 && place.label && ` ← ${place.label}`);
  return html(
      'div', {class: cardClass(finding)},
      html('b', {}, `${isNote(finding) ? '' : '✕ '}${cardTitle(finding)}${size}`),
      places.map(quote),
      finding.expected !== undefined &&
          paragraph(html('code', {}, `expected  ${finding.expected}\nfound     ${finding.found}`)),
      paragraph(mixedText(finding.message)), html('p', {class: 'soft'}, mixedText(finding.advice)));
}

function verdictPart() {
  const {list, left_out} = data.findings;
  const shownAtFirst = 3;
  return [
    verdictRows(),
    data.lesson?.remarks?.map((remark) => html('p', {class: 'remark'}, mixedText(remark))),
    list.slice(0, shownAtFirst).map(findingCard),
    list.length > shownAtFirst &&
        html(
            'details', {},
            html('summary', {}, `${list.length - shownAtFirst} more, which these may explain`),
            list.slice(shownAtFirst).map(findingCard)),
    left_out > 0 &&
        leftOut(`Left out, to keep the page small: ${counted(left_out, 'more finding')}.`),
    data.notes.list.map(findingCard),
    data.notes.left_out > 0 &&
        leftOut(`Left out, to keep the page small: ${counted(data.notes.left_out, 'more note')}.`),
  ];
}

// "with n = 1,000", for a lesson that has sizes.
function sizePhrase(call) {
  return data.lesson && data.calls.some((other) => other.size > 0) || data.ladder.length ?
      ` with n = ${grouped(call.size)}` :
      '';
}
