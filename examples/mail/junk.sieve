require ["fileinto", "mailbox", "vnd.dovecot.filter"];

# Leave this out where the mail server has stamped the mail already.
filter "vedette";

if header :is "X-Vedette-Label" "BLOCK" {
    fileinto :create "Junk";
}
