// Prints "FILE LINE NAME OTHER" for each use of a name that another of the page's scripts defines.
// They share one scope, so only a compiler can tell. Usage: page-uses.js TYPESCRIPT_FOLDER FILE...

const [typescript, ...files] = process.argv.slice(2);
const ts = require(typescript);
const program = ts.createProgram(files, { allowJs: true, noLib: true, types: [] });
const checker = program.getTypeChecker();

function declarationOf(name) {
    if (ts.isShorthandPropertyAssignment(name.parent))
        return checker.getShorthandAssignmentValueSymbol(name.parent)?.valueDeclaration;
    const isMember = name.parent.name === name || name.parent.propertyName === name;
    return isMember ? undefined : checker.getSymbolAtLocation(name)?.valueDeclaration;
}

function visit(node, source) {
    const other = ts.isIdentifier(node) && declarationOf(node)?.getSourceFile();
    if (other && other !== source) {
        const { line } = source.getLineAndCharacterOfPosition(node.getStart());
        console.log(source.fileName, line + 1, node.text, other.fileName);
    }
    ts.forEachChild(node, (child) => visit(child, source));
}

for (const source of program.getSourceFiles()) visit(source, source);
