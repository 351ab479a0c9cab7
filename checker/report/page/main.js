// Puts the page together.

function drawPage() {
  document.title = `${pageTitle()} · Kernel Lab`;
  const sections = [
    raceSection(), gatherSection(), profileSection(), sourceSection(), stepperSection(),
    timelineSection(), ladderSection(), benchSection()
  ].filter(Boolean);
  const link = (part) => html('a', {href: `#${part.id}`}, part.firstChild.textContent);
  fill(document.body, {}, [
    html(
        'header', {}, html('h1', {}, pageTitle()),
        paragraph(
            html('code', {}, data.file), ` ${outcome()} `,
            html(
                'span', {class: 'soft'},
                data.calls.length ? 'Everything below was recorded as it ran.' :
                                    'Nothing was recorded, so there is only the source to show.')),
        html('nav', {'aria-label': 'Parts of the page'}, sections.map(link))),
    html('main', {}, verdictPart(), sections),
  ]);
}

// page.html#svg=flow leaves only the pictures of that name, as one SVG for a program to take.
function keepOnlyPictures(names) {
  const named = names.flatMap(
      (name) => [...document.querySelectorAll('svg.figure')].filter(
          (picture) => picture.dataset.name === name));
  const pictures = presets.has('pick') ? presets.getAll('pick').map((i) => named[i]) : named;
  presets.getAll('title').forEach((title, i) => {
    const heading = pictures[i].querySelector('.title');
    pictures[i].setAttribute(
        'aria-label', pictures[i].getAttribute('aria-label').replace(heading.textContent, title));
    heading.textContent = title;
  });
  const whole = standAlone(pictures);
  whole.setAttribute('xmlns', svgNamespace);
  document.documentElement.replaceChildren(whole);
}

drawPage();
if (presets.has('svg')) addEventListener('load', () => keepOnlyPictures(presets.getAll('svg')));
