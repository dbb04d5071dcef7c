/** Colour only ever repeats what a label, a sign or a pattern says. */
export const STYLE = `
:root { color-scheme: light dark; --paper: #fff; --card: #f5f6f8; --ink: #17202b; --quiet: #566170; --line: #d5dae1;
  --accent: #2563a8; --tint: #c9dcf2; --alarm: #b3261e; --alarm-tint: #fbe4e1;
  --team0: #b5d1f0; --team1: #f5d29a; --team2: #b3e0cd; --team3: #e2c4e6; --team4: #f3bfb4; --team5: #d9dfa4; --other: #d5dae1 }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #12161c; --card: #1c222b; --ink: #e8ecf1; --quiet: #a3aebc; --line: #39434f;
    --accent: #7db1ee; --tint: #2b4a70; --alarm: #ff9c92; --alarm-tint: #4a1f1c;
    --team0: #2b5180; --team1: #755216; --team2: #1f5d47; --team3: #61396a; --team4: #7b392c; --team5: #535a1c; --other: #39434f } }
* { box-sizing: border-box; print-color-adjust: exact }
body { margin: 0 auto; max-width: 1060px; padding: 32px 20px; background: var(--paper); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 28px } h2 { margin: 40px 0 4px; font-size: 20px } h3 { margin: 18px 0 6px; font-size: 15px }
p { margin: 4px 0 12px } small, .quiet, th { color: var(--quiet); font-weight: 400 } small { font-size: 13px }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 10px; margin: 16px 0 10px }
.figures div { padding: 12px 14px; border-radius: 8px; background: var(--card) }
.figures b { display: block; font-size: 26px; line-height: 1.2 } .figures .alarm b { color: var(--alarm) }
.caveats { padding: 10px 14px 10px 30px; border-left: 4px solid var(--quiet); background: var(--card) }
.caveats.alarm { border-color: var(--alarm); background: var(--alarm-tint) }
.bar, .card { display: flex; gap: 2px; height: 30px; font-size: 13px }
.bar span, .card span { min-width: 1px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; line-height: 30px; text-indent: 6px; border-radius: 3px }
.free { border: 1px dashed var(--quiet); color: var(--quiet) }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 440px), 1fr)); gap: 8px; margin-top: 6px }
.card { height: auto; padding: 3px; border: 1.5px solid var(--quiet); border-radius: 6px; font-size: 11px }
.card span { background: var(--tint); text-align: center; text-indent: 0; line-height: 24px } .card .free { background: none }
.domains { display: flex; flex-wrap: wrap; gap: 8px } .domains > div { padding: 6px 8px 8px; border-radius: 6px; background: var(--card) }
.nodes { display: flex; flex-wrap: wrap; gap: 3px; max-width: 296px }
.node { display: inline-block; width: 34px; border: 1px solid var(--line); border-radius: 4px; font-size: 12px; font-style: normal; line-height: 26px;
  text-align: center; white-space: nowrap; background: linear-gradient(to top, var(--tint) var(--used, 0%), var(--paper) 0) }
.node.broken { border: 2px solid var(--alarm); line-height: 24px; color: var(--alarm); font-weight: 700; background: var(--alarm-tint) }
.node.cordoned { border: 1px dashed var(--ink) }
.scroll { overflow-x: auto; margin: 12px 0 } table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 5px 10px 5px 0; border-bottom: 1px solid var(--line); text-align: left; white-space: nowrap }
.number { text-align: right } summary { cursor: pointer; color: var(--accent) }
svg { display: block; max-width: 100%; height: auto; font-size: 12px } .narrow { display: none }
@media screen and (max-width: 700px) { body { padding: 20px 14px } .wide { display: none } .narrow { display: block } }
@media print { body { padding: 0; font-size: 12px } section > div, tr, .figures { break-inside: avoid } h2, h3 { break-after: avoid }
  .scroll { overflow: visible } th, td { white-space: normal } }
`;
