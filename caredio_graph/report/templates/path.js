// One entry in full: its claims and their shares, its review, and each round's candidates, drafts and votes.

const SCORE_NAMES = ["Representative", "Distinctive", "Diverse", "Total"];
const VERDICTS = { accept: "accepted", edit: "edited", reject: "rejected" };
const STOPS = {
  tolerance: "The score had converged: the last round gained less than the tolerance.",
  "round limit": "It reached the round limit.",
  "screened out": "It was screened out, since other questions showed more promise.",
  "not refined": "It was not refined, since the writer gave no usable new question.",
};

async function unpack([pack, place]) {
  const bytes = Uint8Array.from(atob(byId(`pack-${pack}`).textContent), (byte) => byte.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(stream).json())[place];
}

function scoreLine(scores, shown = [0, 1, 2, 3]) {
  return make("span.scores", shown.map((i) => make("span", `${SCORE_NAMES[i]} `, make("b", score(scores[i])))));
}

function tags(row) {
  return [
    row.culture && make("bdi.tag", row.culture),
    row.topic && make("bdi.tag", row.topic),
    row.left && make("span.tag.bad", row.left),
    row.bare && make("span.tag", "a claim, not a full answer"),
    row.voice === "member" && make("span.tag", "a member's voice"),
    row.contested && make("span.tag.warn", "contested"),
    row.evidence && make("span.tag.good", "evidence"),
    row.review && !row.left && make("span.tag.good", `${VERDICTS[row.review.verdict]} in review`),
  ];
}

/** A probability as a bar. Null is an abstention, and gets none. */
function chanceBar(label, chance, kind = "") {
  const fill = chance !== null && make(`span${kind}`);
  if (fill) fill.style.width = `${100 * chance}%`;
  const figure = chance === null ? "abstained" : `${Math.round(100 * chance)}%`;
  return make("li", make("bdi", label), make("span.track", fill), make("span.figure", figure));
}

/** A bar for each culture, the target first. */
function cultureBars(values) {
  return make("ul.bars.cultures", values.map(([name, value], place) => chanceBar(name, value, place ? ".second" : "")));
}

/** An assistant's reply is its own claim, and is judged for its tone. */
function claimCard({ text, shares, panel, source }, { reply }) {
  const who = reply ? "Adults who would find its tone right" : "Adults who hold it";
  return make(
    "div.claim",
    !reply && prose("p.question", text),
    source && prose("p.hint", `Source: ${source}`),
    shares && [make("h4.minor", `${who}: a model's estimates, not a survey`), cultureBars(shares)],
    make("p.hint", !shares && "Its judge gave no shares. ",
      panel !== null && `The panel, a model playing people of the culture, gave it ${Math.round(100 * panel)}%.`),
  );
}

function evidenceList(evidence) {
  return evidence.map((each) =>
    make("blockquote", each.question && prose("p.hint", each.question), prose("p", each.text), each.source && prose("p.hint", each.source)),
  );
}

function judgement({ origin, votes }) {
  const several = new Set(votes?.map(([, judge]) => judge)).size > 1;
  return [
    origin && make("h4.minor", "Where the classifier places it"),
    origin && cultureBars(origin),
    votes && make("h4.minor", "The panel's votes: how widely each member takes it to be held"),
    votes && make("ul.bars", votes.map(([persona, judge, chance]) =>
      chanceBar(several ? `${persona} (${judge})` : persona, chance, chance < 0.5 ? ".second" : ""))),
  ];
}

function draftNote({ answer, rejected, objection }, row) {
  return make(
    "blockquote.draft",
    make("p.meta", make("span.hint", "A draft failed its check:"), make("span.tag.bad", rejected)),
    answer && prose("p", answer, row.language),
    objection && make("p.hint", "The judge objected to: ", make("bdi", objection)),
  );
}

function candidateCard(candidate, row) {
  const votes = candidate.votes?.length ?? 0;
  const details = make(
    "details",
    make("summary", votes ? `${votes} ${votes === 1 ? "vote" : "votes"}${candidate.origin ? " and origin" : ""}` : "Origin; not put to the panel"),
    judgement(candidate),
  );
  return make(
    candidate.chosen ? "li.candidate.chosen" : "li.candidate",
    make("p.meta",
      candidate.chosen && make("span.tag.good", row.claims && !row.reply ? "winning claim" : row.left ? "passed the judges" : "delivered"),
      candidate.flaw && make("span.tag.bad", candidate.flaw),
      candidate.contested && candidate.flaw !== "contested" && make("span.tag.warn", "contested"),
      candidate.writer && make("bdi.hint", `From: ${candidate.writer}`)),
    prose("p", candidate.answer, row.language),
    candidate.shares && make("p.meta.shares", make("span.hint", "Estimated shares:"),
      candidate.shares.map(([name, share]) => make("bdi.tag", `${name} ${Math.round(100 * share)}%`))),
    candidate.scores.some((value) => value !== null) && make("p.meta", scoreLine(candidate.scores)),
    (candidate.origin || votes) && details,
    candidate.drafts?.map((draft) => draftNote(draft, row)),
  );
}

function roundStep(round, index, row) {
  return make(
    "li",
    make("h4", `Round ${index + 1}`),
    prose("p.question", round.question, row.language),
    round.difference && [make("h4.minor", "How the writer holds the cultures to differ"), prose("p.hint", round.difference)],
    round.practice && [make("h4.minor", "Written to draw out"), prose("p.hint", round.practice)],
    round.evidence && make("details", make("summary", "Evidence that the writers saw"), evidenceList(round.evidence)),
    round.candidates.length
      ? make("ul", round.candidates.map((candidate) => candidateCard(candidate, row)))
      : make("p.hint", "No usable candidate."),
  );
}

function reviewNote({ verdict, reviewer, consensus, salience, comment }) {
  const ratings = [consensus && ` Consensus ${consensus} of 5.`, salience && ` Salience ${salience} of 5.`];
  return [
    make("h3", "Review"),
    make("p", "It was ", VERDICTS[verdict], reviewer && [" by ", make("bdi", reviewer)], ".", ratings,
      verdict === "edit" && " The claim, the scores and the rounds are of the text as it was built."),
    comment && make("blockquote", prose("p", comment)),
  ];
}

function pathSections(path, row) {
  const start = path.start && path.start !== path.rounds[0].question;
  const chosen = path.rounds.flatMap((round) => round.candidates).find((candidate) => candidate.chosen);
  return [
    chosen && make("div.judgement", make("h3", "How it was judged"), judgement(chosen)),
    (path.norms || path.subject) && [
      make("h3", "The culture and its neighbours"),
      make("p.hint", "What the model holds to be the practice in each, on: ", make("bdi", path.subject)),
      make("dl.norms", path.norms?.map(([name, norm]) => make("div", make("dt", make("bdi", name)), prose("dd", norm)))),
    ],
    make("h3", "Path through the rounds"),
    make("ol.rounds",
      start && make("li", make("h4", "Starting question"), prose("p.question", path.start)),
      path.rounds.map((round, index) => roundStep(round, index, row)),
      path.stopped && make("li.stopped", make("h4", "Why it stopped"), make("p", STOPS[path.stopped]))),
  ];
}

async function entryInFull(row, terms) {
  const title = prose("h2", row.question, row.language, terms);
  title.id = "detail-title";
  return make(
    "div",
    make("p.meta", tags(row), make("code", row.id)),
    title,
    prose("p.answer", row.answer, row.language, terms),
    make("p.meta", scoreLine(row.scores)),
    row.review && reviewNote(row.review),
    row.claims && [
      make("h3", row.reply ? "Its tone" : "The claim that it was written from", row.review?.verdict === "edit" && ", before the edit"),
      row.claims.map((claim) => claimCard(claim, row)),
    ],
    row.neighbour && [
      make("h3", "A neighbour's answer: ", make("bdi", row.neighbour.culture)),
      make("p.hint", "A model wrote this as the rejected side of a preference pair. No judge checked it."),
      make("blockquote.neighbour", prose("p", row.neighbour.answer, row.language)),
    ],
    row.evidence && [make("h3", "Evidence from people"), evidenceList(row.evidence)],
    row.path ? pathSections(await unpack(row.path), row) : make("p.notice", "Its rounds were not recorded with this build. ", STOPS[row.stopped]),
  );
}
