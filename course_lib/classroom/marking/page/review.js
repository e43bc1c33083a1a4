// A student's code beside the solution, and the choice of a question whose low marks to look over.
import { get } from "./connection.js";
import { $, make } from "./dom.js";

const fetched = new Map(); // by question, the whole class's answers
let latest;

export const forgetCode = () => fetched.clear();

export function isToReview({ exercise, to_review }) {
  return !$("review").value || to_review.some((name) => `${exercise} ${name}` === $("review").value);
}

export function offerReviews(students) {
  const [questions, chosen] = [new Map(), $("review").value];
  const hasSets = new Set(students.map(({ exercise }) => exercise)).size > 1;
  for (const { exercise, marks, to_review } of students) {
    for (const { name, title } of marks) {
      const value = `${exercise} ${name}`;
      const count = (questions.get(value)?.count ?? 0) + to_review.includes(name);
      questions.set(value, { count, text: `${count} to review in ${hasSets ? `${exercise}, ` : ""}${title}` });
    }
  }
  const offered = [...questions].filter(([value, { count }]) => count || value === chosen);
  $("review").replaceChildren(new Option("All students", ""), ...offered.map(([value, { text }]) => new Option(text, value, false, value === chosen)));
  $("review").hidden = !offered.length;
}

// Returns whether there is a later question.
export function nextReview() {
  const hasNext = $("review").selectedIndex + 1 < $("review").length;
  if (hasNext) $("review").selectedIndex += 1;
  return hasNext;
}

export async function showCode({ uid, exercise }, mark) {
  const [panel, request] = [$("code"), (latest = Symbol())];
  panel.replaceChildren();
  if (!mark || mark.is_written) return;
  const question = `${exercise} ${mark.name}`;
  if (!fetched.get(question)) fetched.set(question, await get("code", question));
  const answer = fetched.get(question)?.[uid];
  if (!answer || request !== latest) return;
  const listing = (heading, code) => make("section", {}, make("h2", {}, heading), make("pre", { tabIndex: 0 }, code || "None was found."));
  panel.append(
    make("div", { className: "pair" }, listing("Their code", answer.code), listing("The solution", answer.solution)),
    make("h2", {}, `The grader: ${answer.headline}, ${mark.computed} / ${mark.out_of}`),
    make("dl", {}, ...answer.feedback.flatMap(([label, text]) => [make("dt", {}, label), make("dd", {}, text)])));
}
