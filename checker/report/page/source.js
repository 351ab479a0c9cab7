// The source, with each line's cost and findings beside it.

// A heading, the counters that it adds up, and what it means.
const costColumns = [
  [
    'Instructions', ['warp_instructions'],
    'Each is counted once for a warp, however many of its 32 lanes take part.'
  ],
  ['Idle lanes', ['idle_lanes'], 'Lanes that take no part while their warp uses shared memory.'],
  [
    'Bank conflicts', ['shared_load_conflicts', 'shared_store_conflicts'],
    'Extra passes through shared memory, when lanes want different cells of one bank.'
  ],
  [
    'Sectors', ['global_load_sectors', 'global_store_sectors'],
    'The 32-byte pieces of global memory that are fetched or written.'
  ],
  ['Atomics', ['global_atomics', 'shared_atomics'], 'Updates that threads take turns at.'],
  ['Shuffles', ['shuffles'], 'Times that a warp passes values between its lanes.'],
  ['Barrier stops', ['barriers'], 'Times that a warp waits for the rest of its block.'],
];

const costOf = (row, counters) => sum(counters, (name) => row.cost?.[name] ?? 0);

function lineId(place) {
  return `line-${data.source.files.findIndex(({file}) => file === place.file)}-${place.line}`;
}

const codeByLine = groupBy(data.code?.lines ?? [], ({file, line}) => `${line} ${file}`);

// Closed at first. A function that several kernels inline has a version for each.
function machineCode(file, line) {
  const versions = codeByLine.get(`${line} ${file}`);
  if (!versions) return null;
  const column = (title, {count, shown}) => count > 0 &&
      html('div', {}, html('b', {}, title), html('pre', {}, shown.join('\n')),
           count > shown.length &&
               leftOut(`${counted(count - shown.length, 'more instruction')} left out`));
  const hasSass = versions.some(({sass}) => sass.count > 0);
  return html(
      'details', {class: 'machine'}, html('summary', {}, hasSass ? 'PTX and SASS' : 'PTX'),
      versions.map(
          ({kernel, ptx, sass}) =>
              html('div', {}, column(`PTX, in ${kernel}`, ptx), column('SASS', sass))));
}

function codeCell(file, {line, text}) {
  const [, code, comment] = text.match(/^([^"]*?)(\/\/.*)$/) ?? [text, text];
  return html(
      'td', {class: 'code'}, code, comment && html('span', {class: 'comment'}, comment),
      machineCode(file, line));
}

function listingRows(file, row, previous, columns) {
  const isHere = (place) => place.file === file && place.line === row.line;
  const [findings, notes] = [data.findings, data.notes].map(
      ({list}) => list.filter((finding) => blames(finding, file, row.line)));
  const across = (...children) =>
      html('tr', {}, html('td'), html('td', {colspan: columns.length + 1}, children));
  const costCell = ({counters, most}) => {
    const cost = costOf(row, counters);
    return html(
        'td', {class: 'cost', style: `--share: ${100 * cost / most}%`}, cost && grouped(cost));
  };
  const inlineCard = (finding) => {
    const {label} = finding.places.find(isHere);
    const part = isHere(finding.places[0]) ?
        finding.message :
        `${capitalised(label || 'see')}${label ? '; see' : ''} ${placeName(finding.places[0])}.`;
    return across(
        html('div', {class: cardClass(finding)}, html('b', {}, cardTitle(finding)), '. ', part));
  };
  return [
    row.line > previous + 1 &&
        across(leftOut(`${counted(row.line - previous - 1, 'line')} left out`)),
    html(
        'tr', {id: lineId({file, line: row.line}), class: findings.length ? 'blamed' : undefined},
        html('th', {scope: 'row'}, `${findings.length ? '✕ ' : ''}${row.line}`),
        codeCell(file, row), columns.map(costCell)),
    [...findings, ...notes].map(inlineCard),
  ];
}

function listing({file, length, lines}, columns) {
  const rest = length - (lines.at(-1)?.line ?? 0);
  const headings = columns.map(({heading}) => html('th', {scope: 'col', class: 'cost'}, heading));
  return html(
      'div', {class: 'scroll'},
      html(
          'table', {class: 'listing'},
          html(
              'thead', {},
              html(
                  'tr', {}, html('th', {scope: 'col'}, 'Line'), html('th', {scope: 'col'}, file),
                  headings)),
          html(
              'tbody', {},
              lines.map((row, i) => listingRows(file, row, lines[i - 1]?.line ?? 0, columns)))),
      rest > 0 && leftOut(`Left out, to keep the page small: the last ${counted(rest, 'line')}.`));
}

function sourceSection() {
  const {files, files_left_out, costs_cut} = data.source;
  const rows = files.flatMap((file) => file.lines);
  const columns = costColumns
                      .map(([heading, counters, meaning]) => {
                        const most = greatest(rows.map((row) => costOf(row, counters)));
                        return {heading, counters, meaning, most};
                      })
                      .filter((column) => column.most > 0);
  const call = data.calls[0];
  return section(
      'source', 'Line by line',
      columns.length > 0 &&
          paragraph(
              `What each line cost${sizePhrase(call)}, over all blocks of `,
              call.launches === 1 ? 'its launch' : `its ${grouped(call.launches)} launches`, '.'),
      costs_cut &&
          leftOut('There were too many launches to count them all: these are the first ones.'),
      codeByLine.size > 0 &&
          paragraph(
              'Open a line to see its PTX, which the compiler writes and the simulator runs. ',
              data.code.lacks_disassembler ?
                  'To see its SASS too, which is what a card runs, install the toolkit\'s nvdisasm.' :
                  'Its SASS is what an H100 runs: the assembler unrolls and merges, so the two differ.'),
      files.map((file) => listing(file, columns)),
      files_left_out > 0 && leftOut(`Left out: ${counted(files_left_out, 'more file')}.`),
      html(
          'dl', {},
          columns.map(({heading, meaning}) => [html('dt', {}, heading), html('dd', {}, meaning)])));
}
