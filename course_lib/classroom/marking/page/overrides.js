// Each student by name, and the decisions about them. Names are fetched only when this is opened.
import { get, post } from "./connection.js";
import { $, make, numberIn } from "./dom.js";
import { forgetCode, isToReview, nextReview, offerReviews, showCode } from "./review.js";

let students = [];
let chosen = null;
let place = 0; // of the chosen student, in the list
let showAnswer;

const keyOf = ({ uid, exercise }) => `${exercise} ${uid}`;
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const outOf = (score, points) => `${score ?? "–"} / ${points}`;
const cell = (content, className = "") => make("td", { className }, content);

export const whenAnswerIsAskedFor = (action) => (showAnswer = action);

export async function openOverrides() {
  forgetCode();
  take(await get("class"));
  $("search").focus();
}

function take(reply) {
  if (!reply) return;
  students = reply.students;
  offerReviews(students);
  // A review moves on once the answer on screen has its mark.
  const student = students.find((other) => keyOf(other) === chosen);
  if (student && !isToReview(student)) {
    if (!students.some(isToReview) && nextReview()) place = 0;
    if (matching().length) return choose(matching()[Math.min(place, matching().length - 1)]);
  }
  drawList();
  drawStudent();
}

function matching() {
  const sought = plain($("search").value).split(/[\s,]+/);
  return students.filter(isToReview).filter((student) => sought.every((word) => plain(student.label).includes(word)));
}

function choose(student) {
  chosen = student && keyOf(student);
  place = Math.max(0, matching().indexOf(student));
  drawList();
  drawStudent();
  if (!student) return;
  const reviewed = student.marks.findIndex(({ name }) => `${student.exercise} ${name}` === $("review").value);
  if (reviewed >= 0) pick(reviewed);
  else $("student").querySelector("select")?.focus();
}

function pick(index) {
  const { what, points } = $("student").querySelector("form").elements;
  what.selectedIndex = index;
  what.onchange();
  points.focus();
}

function drawList() {
  $("students").replaceChildren(...matching().map((student) => {
    const flags = [student.status !== "graded" && student.status, student.is_late && "late", student.decisions.length && "decided"];
    return make("tr", { className: keyOf(student) === chosen ? "open" : "", onclick: () => choose(student) },
      cell(make("button", { className: "link" }, student.label)),
      cell(student.exercise, "quiet"),
      cell(outOf(student.total, student.out_of), "number"),
      cell(flags.filter(Boolean).join(", "), "quiet"));
  }));
}

function drawStudent() {
  const student = students.find((other) => keyOf(other) === chosen);
  if (!student) return $("student").replaceChildren(make("p", { className: "quiet" }, "Choose a student, to override a mark or to excuse them."));
  const decide = async (fields) => take(await post("decision", { uid: student.uid, exercise: student.exercise, ...fields }));
  const title = (mark, index) => {
    const onclick = mark.is_written ? mark.answer && (() => showAnswer(`${student.exercise} ${mark.name}`, mark.answer)) : () => pick(index);
    return onclick ? make("button", { className: "link", onclick }, mark.title) : mark.title;
  };
  const marks = student.marks.map((mark, index) => make("tr", {},
    cell(title(mark, index)),
    cell(mark.score !== mark.computed && mark.computed !== null && `was ${mark.computed}`, "quiet number"),
    cell(make("button", { className: "link", title: "Override", onclick: () => pick(index) }, outOf(mark.score, mark.out_of)), "number")));
  const decisions = student.decisions.map(({ id, text }) => make("li", {}, `${text} `,
    make("button", { className: "link", onclick: () => decide({ kind: "undo", undoes: id }) }, "Undo")));
  $("student").replaceChildren(...[
    make("h1", {}, `${student.label}: ${student.status === "excused" ? "excused" : outOf(student.total, student.out_of)}`),
    make("div", { className: "quiet" }, [student.exercise, student.waits_for && `waiting for ${student.waits_for}`].filter(Boolean).join(" · ")),
    ...student.alerts.map((alert) => make("p", { className: "dispute" }, alert)),
    make("h2", {}, "Override"),
    form(student, decide),
    make("div", { id: "code" }),
    decisions.length && make("ol", { id: "decisions" }, ...decisions),
    student.notes.length && make("h2", {}, "The feedback says"),
    ...student.notes.map((note) => make("div", {}, note)),
    marks.length && make("h2", {}, "Marks"),
    make("table", {}, ...marks),
  ].filter(Boolean));
}

function form(student, decide) {
  const choices = [
    ...student.marks.map(({ name, title, out_of }) => ({ text: title, kind: "override", question: name, limit: out_of })),
    { text: "The total", kind: "override", limit: student.out_of },
    { text: "Excuse from this set", kind: "excuse" },
    ...(student.is_late ? [{ text: "Waive the late penalty", kind: "waive" }] : []),
  ];
  const what = make("select", { name: "what", ariaLabel: "What to decide" }, ...choices.map(({ text }) => new Option(text)));
  const points = make("input", { name: "points", inputMode: "decimal", ariaLabel: "The new mark" });
  const reason = make("input", { name: "reason", required: true, maxLength: 2000, placeholder: "Reason, which the student sees", ariaLabel: "Reason" });
  reason.setAttribute("list", "reasons");
  const fitPoints = () => {
    const { limit } = choices[what.selectedIndex];
    Object.assign(points, { hidden: limit === undefined, disabled: limit === undefined, placeholder: `of ${limit}` });
  };
  what.onchange = () => {
    fitPoints();
    showCode(student, student.marks[what.selectedIndex]);
  };
  fitPoints();
  const onsubmit = (event) => {
    event.preventDefault();
    const { kind, question, limit } = choices[what.selectedIndex];
    const mark = limit === undefined ? 0 : numberIn(points, 0, limit);
    if (mark === null) return;
    if (![...$("reasons").options].some(({ value }) => value === reason.value)) $("reasons").append(new Option(reason.value));
    decide({ kind, question, points: mark, reason: reason.value });
  };
  return make("form", { onsubmit, autocomplete: "off" }, what, points, reason, make("button", { className: "primary" }, "Save"));
}

$("review").onchange = () => choose($("review").value ? matching()[0] : null);
$("search").oninput = drawList;
$("search").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  choose(matching()[0]);
};
