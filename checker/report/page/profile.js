// Where each kernel's time goes: its limits, its place on the roofline, and what to try.

function limitsFigure(kernel) {
  const figure = new Figure('limits', 'How long each limit would take by itself');
  const [left, width] = [250, 380];
  const limits =
      kernel.limits.filter(({us}) => us >= 0.02 * kernel.estimated_us).sort((a, b) => b.us - a.us);
  const longest = Math.max(kernel.estimated_us, limits[0].us);
  for (const [i, {name, us}] of [{name: 'all together', us: kernel.estimated_us}, ...limits]
           .entries()) {
    const length = Math.max(2, width * us / longest);
    figure.text(left - 8, figure.y + 14, name, '', 'end');
    figure.rect(left, figure.y + 2, length, 16, ['write', 'bad'][i] ?? 'idle');
    figure.text(left + length + 6, figure.y + 14, duration(us), 'soft small');
    figure.y += 22;
  }
  figure.y += 6;
  figure.say(`The longest of them, ${limits[0].name}, is the one to work on. These are estimates.`);
  return figure.finish();
}

function rooflineFigure(kernel) {
  const {peak_bytes_per_s: bandwidth, peak_flops_per_s: peaks} = data.profile;
  const kinds = {fp32: 'floats', fp64: 'doubles', tensor: 'tensor cores'};
  const kind = Object.keys(kinds).reduce(
      (a, b) => kernel.flops[b] / peaks[b] > kernel.flops[a] / peaks[a] ? b : a);
  const [flops, peak] = [kernel.flops[kind], peaks[kind]];
  const figure = new Figure('roofline', 'The roofline: arithmetic against traffic to memory');
  const [left, width, top, height] = [80, 590, figure.y + 10, 220];
  const share = (value, low, high) =>
      Math.min(1, Math.max(0, Math.log(value / low) / Math.log(high / low)));
  const x = (intensity) => left + width * share(intensity, 0.01, 1e4);
  const y = (rate) => top + height * (1 - share(rate, 1e9, 2e15));
  for (const power of range(7)) {
    const [intensity, rate] = [10 ** (power - 2), 10 ** (power + 9)];
    figure.line([[left, y(rate)], [left + width, y(rate)]], 'faint');
    figure.text(left - 8, y(rate) + 4, Number((rate / 1e12).toPrecision(1)), 'soft small', 'end');
    figure.text(
        x(intensity), top + height + 16, Number(intensity.toPrecision(1)), 'soft small', 'middle');
  }
  figure.text(left, top + 2, 'TFLOP/s', 'soft small');
  figure.text(
      left + width / 2, top + height + 32, 'operations for each byte from or to memory',
      'soft small', 'middle');
  const ridge = peak / bandwidth;
  figure.line([[x(0.01), y(0.01 * bandwidth)], [x(ridge), y(peak)], [x(1e4), y(peak)]], 'thick');
  figure.text(
      left + width, y(peak) - 6, `${kinds[kind]}: ${(peak / 1e12).toFixed(0)} TFLOP/s`, 'small',
      'end');
  figure.text(
      x(0.1), y(0.1 * bandwidth) - 10, `memory: ${(bandwidth / 1e12).toFixed(1)} TB/s`, 'small',
      'end');
  const seconds = kernel.estimated_us / 1e6;
  const intensity = flops / Math.max(kernel.memory_bytes, 1);
  figure.box(x(intensity) - 7, y(flops / seconds) - 7, 14, 14, 'bad', 'K', 'tiny', kernel.kernel);
  figure.y = top + height + 44;
  const ofRoof = Math.max(flops / peak, kernel.memory_bytes / bandwidth) / seconds;
  const work = flops === 0 ?
      'K does no arithmetic on floats, so it lies in the corner' :
      kernel.memory_bytes === 0 ?
      'K finds all its data in the cache, so it lies at the right edge' :
      `K makes ${Number(intensity.toPrecision(2))} operations for each byte, so its roof is ${
          intensity < ridge ? 'the slope of memory' : 'the flat one of arithmetic'}`;
  figure.say(`${work}. It reaches ${Math.round(100 * ofRoof)}% of its roof.`);
  figure.say('No kernel can rise above the line. One far below it is held back by another limit.');
  return figure.finish();
}

function kernelPart(kernel) {
  const lineLink = (place) => html('a', {href: `#${lineId(place)}`}, lineName(place));
  const [best] = kernel.advice;
  const facts = [
    ['Time', 'time'], ['Limit', 'limit'], ['Registers', 'registers'], ['Occupancy', 'occupancy']
  ];
  return [
    html(
        'h3', {}, html('code', {}, kernel.kernel),
        `, ${counted(kernel.blocks, 'block')} of ${counted(kernel.threads, 'thread')}`),
    facts.map(([label, key]) => paragraph(html('b', {}, `${label}: `), kernel.summary[key])),
    kernel.lines.map(
        ({location, us}) => paragraph(
            lineLink(location), ` takes ${Math.round(100 * us / kernel.estimated_us)}% of it: `,
            html('code', {}, location.text))),
    html(
        'div', {class: 'finding note'}, html('b', {}, 'What to try. '),
        best?.location && [lineLink(best.location), ': '],
        best && `${best.evidence} ${best.change} `, kernel.summary.gain),
    html('div', {class: 'columns'}, limitsFigure(kernel), rooflineFigure(kernel)),
  ];
}

function profileSection() {
  const profile = data.profile;
  if (!profile?.kernels.length) return null;
  return section(
      'profile', 'Where the time goes',
      paragraph(`The simulator's estimates for an ${profile.card}${
          profile.problem ? `, at ${profile.problem}` : ''}.`),
      profile.kernels.map(kernelPart),
      profile.left_out > 0 &&
          leftOut(`Left out: ${counted(profile.left_out, 'kernel')} that took less time.`));
}
