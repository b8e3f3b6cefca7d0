require ["editheader", "fileinto", "mailbox", "vnd.dovecot.filter"];

# Leave this out where the mail server has stamped the mail already.
if not filter "vedette" {
    deleteheader "X-Vedette-Label";
    addheader "X-Vedette-Label" "NOT_SCANNED";
}

if header :is "X-Vedette-Label" "BLOCK" {
    fileinto :create "Junk";
}
