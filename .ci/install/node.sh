# The scripts of the package for Machbase Neo are JavaScript, and are tested under Node.js.
if ! command -v node >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends nodejs >/dev/null
fi
